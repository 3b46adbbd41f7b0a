/* The outputs of `slowest`. They need slowest_finish(), and at least one call. */
#ifndef CTRACE_SLOWEST_REPORT_H
#define CTRACE_SLOWEST_REPORT_H

#include <stdio.h>

#include "converters/analysis/slowest.h"

void slowest_write_text(FILE *out, const struct slowest *slowest, const struct run *run,
			bool colour);
void slowest_write_json(FILE *out, const struct slowest *slowest, const struct run *run);

#endif
