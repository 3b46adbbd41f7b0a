/*
 * A gap is a long time in which a thread had no entry, exit or sample. A trace without context
 * switches does not say whether the thread ran meanwhile. But preemption strikes at random, so a
 * function's habits tell whether its gaps may be that, or must be its own doing.
 */
#ifndef CTRACE_GAPS_H
#define CTRACE_GAPS_H

#include "converters/model/call.h"

enum {
	SHORTEST_GAP_NS = 100000,
	LONGEST_GAP_NS = 200000000 /* a scheduler rarely keeps a thread waiting for longer */
};

/* Of one function's own code, over the whole run. */
struct habits {
	uint64_t visits; /* calls, and samples that found it */
	int64_t self_ns;
	uint64_t gaps;
	uint64_t gap_ns;
};

/* One thread's. Start with all zero. */
struct gap_finder {
	const struct function *innermost; /* NULL outside calls */
	uint64_t true_ns, corrected_ns;   /* of the latest event */
	uint64_t sampling_ns;             /* samples come more often than this */
	bool is_in_new_piece;
};

/* Moves on to the next event. Returns the gap that it ends in `innermost`, or 0. */
static inline uint64_t gap_finder_move(struct gap_finder *finder, uint64_t true_ns,
				       uint64_t corrected_ns)
{
	int64_t passed_ns = corrected_ns - finder->corrected_ns;
	bool was_in_new_piece = finder->is_in_new_piece;

	finder->true_ns = true_ns;
	finder->corrected_ns = corrected_ns;
	finder->is_in_new_piece = false;
	if (passed_ns < SHORTEST_GAP_NS || !finder->innermost)
		return 0;
	/* Counted calls may fill the time between samples, but one of them is short. */
	return was_in_new_piece || (uint64_t)passed_ns > finder->sampling_ns ? passed_ns : 0;
}

/* The same for a sample, which has no corrected time. */
uint64_t gap_finder_sample(struct gap_finder *finder, const struct thread_sample *sample);

/* A pause of the recorder is no gap. */
static inline void gap_finder_pause(struct gap_finder *finder, uint64_t pause_ns)
{
	finder->true_ns += pause_ns;
}

void habits_add(struct habits *into, const struct habits *from);

/* Whether the function is otherwise so quick, and its gaps so few, that they may be preemption. */
bool habits_allow_preemption(const struct habits *habits, const struct function *function);

#endif
