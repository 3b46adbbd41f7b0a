#include "tests/unit/support/unit.h"

int main(int argc, char **argv)
{
	CU_SuiteInfo suites[] = { { .pName = argv[0], .pTests = unit_tests }, CU_SUITE_INFO_NULL };

	(void)argc;
	if (CU_initialize_registry() || CU_register_suites(suites) || CU_basic_run_tests())
		return 1;

	int failed = CU_get_number_of_failures() || !CU_get_number_of_asserts();

	CU_cleanup_registry();
	return failed;
}
