/*
 * Finds a function's longest calls and ordinary calls to compare them with, and the time that each
 * spent in its callees. A call inside another call of the same function counts only as a callee of
 * the outer one. A counted call has no duration, but a long piece of one is among the longest
 * calls.
 */
#ifndef CTRACE_SLOWEST_H
#define CTRACE_SLOWEST_H

#include <glib.h>

#include "converters/analysis/slowest/call_kinds.h"

struct slowest {
	struct consumer consumer;
	const char *glob;
	struct call_kinds kinds;
	uint64_t nested_calls;
	uint64_t pieces; /* durations that are of a resumed or suspended call */
	struct longest_calls longest;
	uint64_t counted_calls; /* nested ones too */
	/* Of a trace that has sums and kept calls. */
	uint64_t kept_calls;     /* that could be ranked */
	uint64_t cut_calls;      /* timed, but not among the durations, as they were suspended */
	uint64_t unspread_calls; /* timed, but their durations were not kept */
	uint32_t summed_depth;   /* of the function's outermost open sum, or UNWATCHED */
	/* These seven are final after slowest_finish(). */
	bool has_counted; /* the durations lack some calls, or may */
	bool calls_estimated;
	bool has_samples;
	bool lacks_sums; /* this and the next are as in struct run */
	bool lacks_short_calls;
	GHashTable *counting_callers; /* the functions that have counted callees */
	GPtrArray *waits; /* the struct lock_wait of the longest calls, which lack their holders */

	GByteArray *matches; /* by function */
	GArray *habits;      /* likewise */
	struct watched_paths paths;
};

struct slowest *slowest_new(const char *glob, uint32_t limit);

/* Call it once, after reading. */
void slowest_finish(struct slowest *slowest, const struct run *run);
void slowest_free(struct slowest *slowest);

/* Without the nested ones. */
static inline uint64_t slowest_outer_calls(const struct slowest *slowest)
{
	return slowest->kinds.all.durations.count + slowest->cut_calls + slowest->unspread_calls;
}

/* With the nested ones. */
static inline uint64_t slowest_timed_calls(const struct slowest *slowest)
{
	return slowest_outer_calls(slowest) + slowest->nested_calls;
}

/* Whether the durations tell the percentiles. */
static inline bool slowest_has_spread(const struct slowest *slowest)
{
	return slowest->kinds.all.durations.count && !slowest->has_counted &&
	       !slowest->unspread_calls && !slowest->lacks_sums;
}

/*
 * Whether the pause held another thread up for a tenth of the call. The call may have waited for
 * that thread.
 */
bool slowest_pause_is_beside(const struct pause *pause, const struct kept_call *call);

#endif
