/*
 * The page's timeline holds a bounded part of the trace, and so takes two readings. The first makes
 * this plan: how much there is of everything, and which calls must be held however short they are.
 */
#ifndef CTRACE_TIMELINE_PLAN_H
#define CTRACE_TIMELINE_PLAN_H

#include <glib.h>

#include "converters/model/call.h"

/* A bar of a histogram of durations. There are four to each doubling. */
enum {
	BUCKETS_PER_BAR = 1 << (HISTOGRAM_BITS - 2),
	BAR_COUNT = 256
};

static inline uint32_t bar_of(uint64_t duration_ns)
{
	return histogram_bucket(duration_ns) / BUCKETS_PER_BAR;
}

static inline uint64_t bar_start_ns(uint32_t bar)
{
	return histogram_bucket_start(bar * BUCKETS_PER_BAR);
}

/* It means the same thread in every reading. */
struct thread_key {
	uint32_t trace, pid, tid;
	uint64_t image;
};

struct thread_key thread_key_of(const struct thread *thread);
int thread_key_compare(const struct thread_key *a, const struct thread_key *b);

struct wanted_call {
	struct thread_key thread;
	uint64_t begin_ns;
	uint64_t total_ns;
	uint32_t depth;
	bool in_detail; /* its callees are wanted too */
};

enum {
	SLOWEST_PER_FUNCTION = 5,
	DETAIL_DIVISOR = 100, /* a callee is wanted if it lasts this part of a call in detail */
	EVENT_SOURCES = 4096,
	FLOW_SOURCE = 0
};

struct function_plan {
	uint64_t least_ns;                  /* that a call needs to be among `slowest` */
	uint64_t seen_bars[BAR_COUNT / 64]; /* a bit for each that has an example */
	GArray *slowest;  /* struct wanted_call, longest first; NULL before the first call */
	GArray *examples; /* struct wanted_call */
};

struct timeline_plan {
	struct consumer consumer; /* leaves thread.data and call.data alone */
	struct function_plan *functions;
	uint32_t function_count;
	struct {
		uint64_t calls, self_ns;
	} bars[BAR_COUNT];
	uint64_t events[EVENT_SOURCES]; /* by extension_source() or instant_source() */
	uint64_t samples;
	/* After timeline_plan_finish(). */
	uint64_t least_ns;       /* all calls that last so long are held */
	uint64_t short_calls_ns; /* the self time of the others */
	uint64_t threads_ns;     /* the sum of the threads' lives */
	GArray *wanted;          /* struct wanted_call, by thread and time */
};

/* Each statement's events are thinned out apart, so that frequent ones spare the rare. */
uint32_t extension_source(const struct extension *extension);
uint32_t instant_source(const struct instant *instant);

struct timeline_plan *timeline_plan_new(void);
void timeline_plan_free(struct timeline_plan *plan);

/* After reading into `run`. With a `max_calls` of 0, all calls are held. */
void timeline_plan_finish(struct timeline_plan *plan, const struct run *run, uint64_t max_calls);

/* The consumer's leave is inline, so that a fanout's take_plain can use it. */

void timeline_plan_note_call(struct timeline_plan *plan, const struct thread *thread,
			     const struct call *call);

static inline void timeline_plan_leave(struct timeline_plan *plan, const struct thread *thread,
				       const struct call *call)
{
	uint32_t bar = bar_of(call->total_ns), index = call->function->index;

	if (call->flags & CALL_SUMMED)
		return;
	plan->bars[bar].calls++;
	plan->bars[bar].self_ns += call->self_ns;
	if (index >= plan->function_count || call->total_ns >= plan->functions[index].least_ns ||
	    !(plan->functions[index].seen_bars[bar / 64] >> bar % 64 & 1))
		timeline_plan_note_call(plan, thread, call);
}

#endif
