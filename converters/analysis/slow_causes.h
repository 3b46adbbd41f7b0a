/* Where a slow call spent more time than a usual one. */
#ifndef CTRACE_SLOW_CAUSES_H
#define CTRACE_SLOW_CAUSES_H

#include "converters/analysis/slowest.h"

enum reason {
	REASON_ONLY_HERE,
	REASON_MORE_CALLS,
	REASON_SLOWER_CALLS,
	REASON_BLOCKED, /* this and the next need --cpu */
	REASON_PREEMPTED,
	REASON_OWN_TIME, /* in the function itself, not in its probed callees */
};

struct slow_cause {
	uint32_t level; /* a cause explains the latest earlier cause that is one level up */
	enum reason reason;
	struct callee_path slow;
	struct callee_path usual;
};

static inline uint64_t slow_cause_extra_ns(const struct slow_cause *cause)
{
	return cause->slow.total_ns - cause->usual.total_ns;
}

/* The struct slow_cause that each explain a tenth or more of the difference, largest first. */
GArray *slow_causes_find(const struct kept_call *slow, const struct kept_call *usual);

/* The names of the functions with uncertain self time in the longest calls and their causes. */
GPtrArray *slow_causes_uncertain(const struct slowest *slowest);

#endif
