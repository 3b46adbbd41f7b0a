/*
 * Finds a function's longest calls and its median call, with the time that each spent in its
 * callees. A call inside another call of the same function counts only as a callee of the outer
 * one.
 */
#ifndef CTRACE_SLOWEST_H
#define CTRACE_SLOWEST_H

#include "converters/analysis/call_context.h"
#include "converters/analysis/histogram.h"
#include "converters/analysis/path_tree.h"

struct slowest {
	struct consumer consumer;
	const char *glob;
	struct histogram durations;
	uint64_t nested_calls;
	uint64_t pieces; /* durations that are of a resumed or suspended call */
	struct longest_calls longest;

	GByteArray *matches;     /* by function */
	struct path_tree *paths; /* numbers the paths below the function */
	GArray *samples;         /* by histogram bucket */
};

struct slowest *slowest_new(const char *glob, uint32_t limit);

/* Call it once, after reading. */
void slowest_finish(struct slowest *slowest);
void slowest_free(struct slowest *slowest);

/* A call whose duration is within 2% of the median. There must be at least one call. */
const struct kept_call *slowest_median(const struct slowest *slowest);

/*
 * Whether the pause held another thread up for a tenth of the call. The call may have waited for
 * that thread.
 */
bool slowest_pause_is_beside(const struct pause *pause, const struct kept_call *call);

#endif
