/* Keeps a helper alive when a file that it has mapped is truncated, or its disk is full. */
#ifndef CTRACE_BUS_ERRORS_H
#define CTRACE_BUS_ERRORS_H

#include <stdbool.h>

/* From now on, a page that fails is replaced by a private copy, or by zeros if it is gone. */
void bus_errors_survive(void);

bool bus_errors_have_struck(void);

#endif
