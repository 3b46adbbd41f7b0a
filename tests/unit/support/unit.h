/* A unit test file defines `unit_tests`, ending with CU_TEST_INFO_NULL. */
#ifndef CTRACE_UNIT_H
#define CTRACE_UNIT_H

#include <CUnit/Basic.h>

#define UNIT_TEST(function)                                                                        \
	{                                                                                          \
#function, function                                                                \
	}

extern CU_TestInfo unit_tests[];

#endif
