/* The account of --max-size, which all helpers of a recording share. */
#ifndef CTRACE_ROOM_H
#define CTRACE_ROOM_H

#include <stdbool.h>
#include <sys/param.h>

#include "common/format/trace_format.h"

/* Returns false, and takes nothing, if the recording would exceed `max_bytes`. */
static inline bool room_claim(struct trace_status *status, uint64_t bytes, uint64_t max_bytes)
{
	uint64_t before = __atomic_load_n(&status->stream_bytes, __ATOMIC_RELAXED);

	do {
		if (before + bytes > max_bytes)
			return false;
	} while (!__atomic_compare_exchange_n(&status->stream_bytes, &before, before + bytes, true,
					      __ATOMIC_RELAXED, __ATOMIC_RELAXED));
	return true;
}

static inline void room_return(struct trace_status *status, uint64_t bytes)
{
	if (bytes)
		__atomic_fetch_sub(&status->stream_bytes, MIN(bytes, status->stream_bytes),
				   __ATOMIC_RELAXED);
}

#endif
