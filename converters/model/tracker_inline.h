/* The tracker's state and its most frequent operations, inline for the decoder's fast path. */
#ifndef CTRACE_TRACKER_INLINE_H
#define CTRACE_TRACKER_INLINE_H

#include <sys/param.h>

#include "converters/model/call.h"

/* Costs and debts are nanoseconds with this many binary places. */
enum {
	COST_PLACES = 16
};

/*
 * A coarse clock makes many intervals shorter than the probe cost that should be subtracted from
 * them. The remainder is kept as the function's debt and subtracted from its next intervals, so
 * that sums stay unbiased. The debt is limited, because a cost that was measured too high would
 * otherwise pile up and be taken from one long call.
 */
#define MAX_DEBT (1000ULL << COST_PLACES)

/* The state that changes with every event. A loop can keep a copy of it in registers. */
struct tracker_position {
	struct call *innermost; /* stack[0] when no call is open */
	int64_t now_ns;
	uint64_t corrected_ns;
	uint64_t cost_due; /* the last probe's cost after it read the clock */
	uint64_t calls;
};

struct tracker {
	struct tracker_position position;
	struct call *stack; /* its first element stands for the time outside all calls */
	struct call *last;  /* the last element of `stack` */
	/* One probe's cost, in two parts: what falls in the callee, and what in the caller. */
	uint64_t callee_cost;
	uint64_t caller_cost;
	uint64_t call_cost_ps;
	uint64_t costed_calls; /* how many calls `spent_ps` covers */
	uint64_t spent_ps;
	struct consumer *consumer;
	struct thread *thread;
	struct run *run;
	struct function outside;
	uint64_t begin_ns;
	uint64_t paused_ns;
	uint64_t unpaused_ns;      /* the first time after the last pause */
	struct schedule *schedule; /* or NULL */
	struct sharing *sharing;   /* NULL unless calls were counted and the consumer takes plays */
	struct thread_part *part;  /* NULL unless it reads a section of a stream */
	uint64_t counted_calls;
	uint64_t counting_ps;  /* the cost of their probes */
	uint64_t work_due;     /* the part of it that belongs to the present interval */
	bool has_work;         /* in the present interval */
	bool awaits_answer;    /* a sample began the present interval */
	uint32_t fresh_pieces; /* opened since the last other call, exit or sample */
	/* A private copy: lookups update a cursor, so threads cannot share the sets. */
	struct block_fates fates;
	uint64_t heap_ns; /* of the last change of the heap, in its pre-pass */
};

/* Gives the time since the last event to the innermost call, less the probes' share of it. */
static inline void tracker_advance(struct tracker_position *position, int64_t now_ns,
				   uint64_t cost_before, uint64_t cost_after)
{
	struct call *call = position->innermost;
	int64_t later_ns = MAX(now_ns, position->now_ns);
	uint64_t interval_ns = later_ns - position->now_ns;
	uint64_t debt = call->function->debt + position->cost_due + cost_before;
	uint64_t paid_ns = MIN(interval_ns, debt >> COST_PLACES);

	debt -= paid_ns << COST_PLACES;
	call->function->debt = MIN(debt, MAX_DEBT);
	call->function->margin_ns += interval_ns - 2 * paid_ns;
	call->self_ns += interval_ns - paid_ns;
	position->corrected_ns += interval_ns - paid_ns;
	position->now_ns = later_ns;
	position->cost_due = cost_after;
}

/* The stack must have room. */
static inline struct call *tracker_push(struct tracker_position *position, const struct site *site,
					uint32_t flags)
{
	struct call *call = ++position->innermost;

	call->site = site;
	call->function = site->function;
	call->flags = flags;
	call->begin_ns = position->now_ns;
	call->corrected_begin_ns = position->corrected_ns;
	call->self_ns = 0;
	return call;
}

static inline struct call *tracker_pop(struct tracker_position *position)
{
	struct call *call = position->innermost--;

	call->end_ns = position->now_ns;
	call->total_ns = position->corrected_ns - call->corrected_begin_ns;
	return call;
}

/* Whether the innermost call can end with tracker_pop() alone. */
static inline bool tracker_ends_plainly(const struct tracker_position *position)
{
	return !(position->innermost->continuations | position->innermost->flags);
}

#endif
