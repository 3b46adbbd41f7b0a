/* Tables of time and calls: gprof's three, one with the spread of durations, CSV and JSON. */
#ifndef CTRACE_REPORT_H
#define CTRACE_REPORT_H

#include <stdio.h>

#include "common/base/error.h"
#include "converters/writers/report/report_options.h"

/* Sorts the profile, which must be finished. Returns -1 if an option matches nothing. */
int report_write(FILE *out, struct profile *profile, const struct run *run,
		 const struct report_options *options, struct error *error);

#endif
