/* Describes a trace: its totals, processes and threads, and each thread's unfinished calls. */
#ifndef CTRACE_INFO_H
#define CTRACE_INFO_H

#include <stdio.h>

#include "converters/model/call.h"

/* The consumer that info_write() needs. */
struct consumer *info_new(void);
void info_write(FILE *out, const struct consumer *info, const struct run *run);
void info_free(struct consumer *info);

#endif
