/*
 * Finds a function's longest calls and its median call, with the time that each spent in its
 * callees. A call inside another call of the same function counts only as a callee of the outer
 * one. A counted call has no duration, but a long piece of one is among the longest calls.
 */
#ifndef CTRACE_SLOWEST_H
#define CTRACE_SLOWEST_H

#include "converters/analysis/call_context.h"
#include "converters/analysis/histogram.h"
#include "converters/analysis/path_tree.h"

struct slowest {
	struct consumer consumer;
	const char *glob;
	struct histogram durations; /* of the timed calls */
	uint64_t nested_calls;
	uint64_t pieces; /* durations that are of a resumed or suspended call */
	struct longest_calls longest;
	uint64_t counted_calls; /* nested ones too */
	/* These four are final after slowest_finish(). */
	bool has_counted; /* `durations` lacks some calls, or may */
	bool calls_estimated;
	bool has_samples;
	GHashTable *counting_callers; /* the functions that have counted callees */

	GByteArray *matches;     /* by function */
	struct path_tree *paths; /* numbers the paths below the function */
	GArray *examples;        /* by histogram bucket */
};

struct slowest *slowest_new(const char *glob, uint32_t limit);

/* Call it once, after reading. */
void slowest_finish(struct slowest *slowest, const struct run *run);
void slowest_free(struct slowest *slowest);

/* With the nested ones. */
static inline uint64_t slowest_timed_calls(const struct slowest *slowest)
{
	return slowest->durations.count + slowest->nested_calls;
}

/* A timed call whose duration is within 2% of their median, or NULL if there is none. */
const struct kept_call *slowest_median(const struct slowest *slowest);

/*
 * Whether the pause held another thread up for a tenth of the call. The call may have waited for
 * that thread.
 */
bool slowest_pause_is_beside(const struct pause *pause, const struct kept_call *call);

#endif
