/* The clock of a recording: the cycle counter where it can be trusted, else CLOCK_MONOTONIC. */
#ifndef CTRACE_RUNTIME_CLOCK_H
#define CTRACE_RUNTIME_CLOCK_H

#include "converters/core/trace_format.h"

/* Chooses a source and measures its rate. */
enum trace_clock_source clock_calibrate(struct trace_clock *clock);

/* Uses that source, and measures its rate. */
void clock_calibrate_source(enum trace_clock_source source, struct trace_clock *clock);

/* For a constructor, before clock_ticks(). */
void clock_use(enum trace_clock_source source);

/* Uses the clock of a recording that another process may have begun. */
void clock_join(const struct trace_status *status);

uint64_t clock_ticks(void);

#endif
