/* One HTML file that needs nothing else. */
#ifndef CTRACE_PAGE_H
#define CTRACE_PAGE_H

#include <stdio.h>

#include "converters/analysis/overview.h"

/* `title` may be NULL. */
void page_write(FILE *out, const struct overview *overview, const char *title);

#endif
