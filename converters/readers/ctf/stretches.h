/* The stretches of time that a recording with pauses covers. */
#ifndef CTRACE_CTF_STRETCHES_H
#define CTRACE_CTF_STRETCHES_H

#include <glib.h>

#include "converters/model/run.h"

/* `switches` are as in struct status, or NULL. If the recording was ever off, a warning says so. */
void stretches_add(const GArray *switches, const struct trace_clock *clock, struct run *run,
		   struct trace *trace);

#endif
