/* What a trace is: its totals, its processes and threads, and where each thread stood at the end.
 */
#ifndef CTRACE_INFO_H
#define CTRACE_INFO_H

#include <stdio.h>

#include "converters/model/call.h"

/* The consumer that info_write() needs. */
struct consumer *info_new(void);
void info_write(FILE *out, const struct consumer *info, const struct run *run);
void info_free(struct consumer *info);

#endif
