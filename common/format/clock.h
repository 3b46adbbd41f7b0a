/* Turns a recorder's ticks into time, and reads the system's clocks. */
#ifndef CTRACE_CLOCK_H
#define CTRACE_CLOCK_H

#include <stdbool.h>
#include <sys/time.h>
#include <time.h>

#include "common/format/trace_format.h"

#define NS_PER_SECOND 1000000000U
#define CLOCK_OFFSET_TRIES 8

/* Times up to this stay far from overflow, with the epoch added. */
#define CLOCK_LIMIT_NS (INT64_MAX / 4)

static inline uint64_t clock_last_ticks(const struct trace_clock *clock)
{
	uint64_t ticks;

	return __builtin_mul_overflow(clock->ticks_per_second, CLOCK_LIMIT_NS / NS_PER_SECOND,
				      &ticks)
		       ? UINT64_MAX
		       : ticks;
}

/*
 * Whether the clock is plausible and `ticks` is in its range. The conversions below require that.
 */
static inline bool clock_is_valid(const struct trace_clock *clock, uint64_t ticks)
{
	return clock->ticks_per_second >= 1000000 && clock->epoch_ns < 2 * CLOCK_LIMIT_NS &&
	       clock->epoch_ns > -CLOCK_LIMIT_NS && ticks <= clock_last_ticks(clock);
}

static inline uint64_t clock_duration_ns(const struct trace_clock *clock, uint64_t ticks)
{
	return (unsigned __int128)ticks * NS_PER_SECOND / clock->ticks_per_second;
}

static inline int64_t clock_unix_ns(const struct trace_clock *clock, uint64_t ticks)
{
	return clock->epoch_ns + (int64_t)clock_duration_ns(clock, ticks);
}

static inline uint64_t timeval_ns(struct timeval time)
{
	return (uint64_t)time.tv_sec * NS_PER_SECOND + time.tv_usec * 1000;
}

/* Calls libc, so the recorder uses runtime/sys/clock.h instead. */
static inline uint64_t system_clock_ns(clockid_t which)
{
	struct timespec now;

	clock_gettime(which, &now);
	return (uint64_t)now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static inline uint64_t monotonic_ns(void)
{
	return system_clock_ns(CLOCK_MONOTONIC);
}

/* From the narrowest of a few tries, since an interrupt may fall between the reads. */
static inline int64_t real_time_minus(clockid_t which, uint64_t (*read_ns)(clockid_t))
{
	uint64_t offset_ns = 0, narrowest_ns = UINT64_MAX;

	for (int i = 0; i < CLOCK_OFFSET_TRIES; i++) {
		uint64_t before_ns = read_ns(which), unix_ns = read_ns(CLOCK_REALTIME);
		uint64_t width_ns = read_ns(which) - before_ns;

		if (width_ns < narrowest_ns) {
			narrowest_ns = width_ns;
			offset_ns = unix_ns - before_ns - width_ns / 2;
		}
	}
	return (int64_t)offset_ns;
}

#endif
