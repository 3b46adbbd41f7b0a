/*
 * A gap is a long time in which a thread had no entry, exit or sample. A trace without context
 * switches does not say whether the thread ran meanwhile. But preemption strikes at random, so a
 * function's habits tell whether its gaps may be that, or must be its own doing.
 */
#ifndef CTRACE_GAPS_H
#define CTRACE_GAPS_H

#include <glib.h>

#include "converters/model/call.h"

enum {
	SHORTEST_GAP_NS = 100000
};

/* Of one function's own code, over the whole run. */
struct habits {
	uint64_t visits; /* calls, and samples that found it */
	int64_t self_ns;
	uint64_t gaps;
	uint64_t gap_ns;
	bool has_library_gaps; /* which are mostly waits */
	bool lacks_gaps;       /* only those in kept calls were seen */
};

struct gap {
	const struct function *function; /* in whose own code it lies */
	uint32_t depth;                  /* of that call */
	uint64_t ns;
};

/* One thread's. Start with { .habits = ... }. */
struct gap_finder {
	GArray *habits;   /* by function; all threads share it */
	bool is_watching; /* a kept call; around those, most other calls are missing */
	bool is_in_new_piece;
	const struct function *innermost; /* NULL outside calls */
	uint64_t true_ns, corrected_ns;   /* of the latest event */
	uint64_t sampling_ns;             /* samples come more often than this */
	struct gap gap;                   /* the latest */
};

GArray *habits_new(void);

/* Adds the habits of a shard's functions. */
void habits_merge(GArray *into, GArray *from, const struct run *shard);

/* Whether the function is otherwise so quick, and its gaps so few, that they may be preemption. */
bool habits_allow_preemption(GArray *all, const struct function *function);

static inline struct habits *habits_of(GArray *habits, const struct function *function)
{
	if (G_UNLIKELY(function->index >= habits->len))
		g_array_set_size(habits, function->index + 1);
	return &g_array_index(habits, struct habits, function->index);
}

/* The slow path of gap_finder_move(). */
bool gap_finder_judge(struct gap_finder *finder, const struct thread *thread, uint32_t depth,
		      uint64_t passed_ns);

static inline bool gap_finder_move(struct gap_finder *finder, const struct thread *thread,
				   uint32_t depth, uint64_t true_ns, uint64_t corrected_ns)
{
	int64_t passed_ns = corrected_ns - finder->corrected_ns;
	bool is_gap =
		passed_ns >= SHORTEST_GAP_NS && gap_finder_judge(finder, thread, depth, passed_ns);

	finder->true_ns = true_ns;
	finder->corrected_ns = corrected_ns;
	finder->is_in_new_piece = false;
	return is_gap;
}

/* Each of these three returns whether its event ends a gap, which is then in finder.gap. */

static inline bool gap_finder_enter(struct gap_finder *finder, const struct thread *thread,
				    const struct call *call)
{
	if (call->flags & CALL_SUMMED)
		return false;

	bool is_gap = gap_finder_move(finder, thread, call->depth - 1, call->begin_ns,
				      call->corrected_begin_ns);

	finder->innermost = call->function;
	return is_gap;
}

static inline bool gap_finder_leave(struct gap_finder *finder, const struct thread *thread,
				    struct call *call)
{
	struct habits *habits = habits_of(finder->habits, call->function);

	if (!(call->flags & CALL_KEPT)) {
		habits->visits += call_self(call, MEASURE_CALLS);
		habits->self_ns += call_self(call, MEASURE_TIME);
	}
	if (call->flags & CALL_SUMMED)
		return false;

	bool is_gap = gap_finder_move(finder, thread, call->depth, call->end_ns,
				      call->corrected_begin_ns + call->total_ns);

	finder->innermost = call->depth ? call_parent(call)->function : NULL;
	return is_gap;
}

bool gap_finder_sample(struct gap_finder *finder, const struct thread *thread,
		       const struct thread_sample *sample);

/* A pause of the recorder is no gap. */
static inline void gap_finder_pause(struct gap_finder *finder, uint64_t pause_ns)
{
	finder->true_ns += pause_ns;
}

#endif
