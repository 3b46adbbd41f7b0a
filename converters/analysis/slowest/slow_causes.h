/* Where a slow call spent more time than a usual one. */
#ifndef CTRACE_SLOW_CAUSES_H
#define CTRACE_SLOW_CAUSES_H

#include "converters/analysis/slowest/slowest.h"

enum reason {
	REASON_ONLY_HERE,
	REASON_MORE_CALLS,
	REASON_SLOWER_CALLS,
	REASON_BLOCKED,        /* this and the next need --cpu */
	REASON_PREEMPTED,      /* of the whole call; no other cause includes that time */
	REASON_GAPS,           /* likewise, for the gaps that may be preemption: see gaps.h */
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
	bool is_uncertain;
	uint32_t gap_path; /* for REASON_GAPS: the slow call's path with the most time in them */
};

/* What a slow call is compared with, and the outcome. */
struct explanation {
	const struct call_kind *peers; /* its own kind if that has enough calls, or else all */
	const struct call_kind *kind;  /* its own, or NULL */
	const struct kept_call *usual; /* the median of the peers, or NULL */
	bool is_usual;                 /* it took about as long as that */
	/*
	 * The struct slow_cause that each explain a tenth or more of the difference apart from
	 * preemption, largest first. Without a difference to speak of, they explain the whole
	 * duration.
	 */
	GArray *causes;
};

static inline uint64_t slow_cause_extra_ns(const struct slow_cause *cause)
{
	return cause->slow.total_ns - cause->usual.total_ns;
}

/* Whether `calls` has all the calls along the cause's path. */
static inline bool slow_cause_knows_calls(const struct slow_cause *cause)
{
	return !cause->slow.function->merged->counted_calls && !cause->is_thinned &&
	       cause->reason != REASON_GAPS;
}

static inline bool explanation_has_difference(const struct explanation *explanation)
{
	return explanation->usual && !explanation->is_usual;
}

struct explanation slow_causes_find(const struct slowest *slowest, const struct kept_call *slow);

static inline void explanation_clear(struct explanation *explanation)
{
	g_array_unref(explanation->causes);
}

typedef struct explanation Explanation; /* for g_auto() */
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Explanation, explanation_clear)

/* The functions with uncertain self time in the longest calls and their causes. */
GPtrArray *slow_causes_uncertain(const struct slowest *slowest);

#endif
