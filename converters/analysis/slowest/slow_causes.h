/* Where a slow call spent more time than a usual one. */
#ifndef CTRACE_SLOW_CAUSES_H
#define CTRACE_SLOW_CAUSES_H

#include "converters/analysis/slowest/slowest.h"

enum reason {
	REASON_ONLY_HERE,
	REASON_MORE_CALLS,
	REASON_SLOWER_CALLS,
	REASON_BLOCKED, /* this and the next need --cpu */
	REASON_PREEMPTED,
	REASON_OWN_TIME,       /* in the function itself, not in its probed callees */
	REASON_COUNTED,        /* more calls or slower ones: a counted function's are not known */
	REASON_OWN_OR_COUNTED, /* too short for samples to tell it from its counted callees */
	/* These two are for a kept call whose short callees were left out. */
	REASON_LONG_CALLS,
	REASON_OWN_OR_SHORT,
};

struct slow_cause {
	uint32_t level; /* a cause explains the latest earlier cause that is one level up */
	enum reason reason;
	struct callee_path slow;
	struct callee_path usual;
	bool is_thinned;
};

static inline uint64_t slow_cause_extra_ns(const struct slow_cause *cause)
{
	return cause->slow.total_ns - cause->usual.total_ns;
}

/* Whether `calls` has all the calls along the cause's path. */
static inline bool slow_cause_knows_calls(const struct slow_cause *cause)
{
	return !cause->slow.function->merged->counted_calls && !cause->is_thinned;
}

/*
 * The struct slow_cause that each explain a tenth or more of the difference from the median call,
 * largest first. Without a median call they explain the whole duration.
 */
GArray *slow_causes_find(const struct slowest *slowest, const struct kept_call *slow);

/* The functions with uncertain self time in the longest calls and their causes. */
GPtrArray *slow_causes_uncertain(const struct slowest *slowest);

#endif
