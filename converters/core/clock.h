/* Turns a recorder's ticks into time. */
#ifndef CTRACE_CLOCK_H
#define CTRACE_CLOCK_H

#include <stdbool.h>

#include "converters/core/trace_format.h"

#define NS_PER_SECOND 1000000000U

/* Whether the clock could be real, and could read `ticks`. The others here require it. */
static inline bool clock_is_sound(const struct trace_clock *clock, uint64_t ticks)
{
	const int64_t latest_epoch_ns = INT64_MAX / 2;

	return clock->ticks_per_second >= 1000000 && clock->epoch_ns < latest_epoch_ns &&
	       clock->epoch_ns > -latest_epoch_ns / 2 &&
	       ticks / clock->ticks_per_second < latest_epoch_ns / 2 / NS_PER_SECOND;
}

static inline uint64_t clock_duration_ns(const struct trace_clock *clock, uint64_t ticks)
{
	return (unsigned __int128)ticks * NS_PER_SECOND / clock->ticks_per_second;
}

static inline int64_t clock_unix_ns(const struct trace_clock *clock, uint64_t ticks)
{
	return clock->epoch_ns + (int64_t)clock_duration_ns(clock, ticks);
}

#endif
