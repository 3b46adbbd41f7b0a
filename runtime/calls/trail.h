/* Keeps a counting thread's trail (common/abi/counting_abi.h) true through the runtime's work. */
#ifndef CTRACE_TRAIL_H
#define CTRACE_TRAIL_H

#include "runtime/calls/counting.h"

#define TRAIL_INLINE static inline __attribute__((always_inline))

/* NULL unless the thread counts, and no sample, fork or module waits for the masked path. */
TRAIL_INLINE struct counter_memory *counters_if_ready(const struct recorder *recorder)
{
	struct counter_memory *memory = recorder->counting.active;

	return memory && __atomic_load_n(&memory->block->limit, __ATOMIC_RELAXED) &&
			       recorder_has_caught_up(recorder)
		       ? memory
		       : NULL;
}

TRAIL_INLINE void trail_move(struct ctrace_trail *trail, uintptr_t frame, uintptr_t place)
{
	*(volatile uintptr_t *)&trail->frame = frame;
	*(volatile uintptr_t *)&trail->place = place;
	*(volatile uint64_t *)&trail->tail = 0;
}

/* `library_return` is the return address of a library call, and 0 for any other. */
TRAIL_INLINE void trail_count(struct counter_memory *memory, uint32_t counter, uintptr_t frame,
			      uintptr_t library_return, uint32_t work)
{
	machine_add(&memory->block->counters[counter], 1);
	machine_add(&memory->trail.work, work);
	trail_move(&memory->trail, frame, counter);
	*(volatile uint64_t *)&memory->trail.tail = library_return;
}

/* The word may outlast a call whose return no probe has seen, but the place does not. */
TRAIL_INLINE bool trail_is_in_library(const struct ctrace_trail *trail)
{
	return (int64_t)trail->tail > 0 && trail->place != PLACE_ON_SHADOW_STACK &&
	       trail->place < MAX_COUNTERS;
}

/* At a probe after a call. */
TRAIL_INLINE void trail_end_library_call(struct ctrace_trail *trail, uintptr_t stack)
{
	if (trail_is_in_library(trail) && trail->frame + sizeof(uintptr_t) == stack)
		trail_move(trail, trail->frame, trail->tail);
}

/* Without a counter, a tail call's word only makes the next entry miss. */
TRAIL_INLINE void trail_begin_tail_call(struct counter_memory *memory,
					const struct cached_site *entry, uintptr_t frame)
{
	*(volatile uintptr_t *)&memory->trail.frame = frame;
	*(volatile uintptr_t *)&memory->trail.place = entry->counter;
	*(volatile uint64_t *)&memory->trail.tail =
		entry->counter ? memory->tail_words[entry->counter] : tail_word(1);
}

/* After a commit, which has left the running call on top of the shadow stack. */
TRAIL_INLINE void trail_rest_on_shadow_stack(struct counter_memory *memory,
					     const struct recorder *recorder)
{
	uint64_t position = __atomic_load_n(&recorder->position, __ATOMIC_ACQUIRE);

	/* With no open call the frame is 0, and no return is too high. */
	memory->trail.highest_frame = recorder->shadow_stack[position_depth(position)].frame - 1;
	memory->trail.tail = 0;
	memory->callback.probe = 0;
}

/*
 * Takes the trail's place into the probe, until a transaction has used it. A signal handler then
 * follows no trail that a jump has left, nor opens the calls that a commit has just closed.
 */
TRAIL_INLINE void trail_hide(const struct recorder *recorder, struct probe *probe)
{
	struct counter_memory *memory = recorder->counting.active;

	if (memory) {
		probe->place = memory->trail.place;
		*(volatile uintptr_t *)&memory->trail.place = PLACE_ON_SHADOW_STACK;
	}
}

/* At a transaction's start: records the work so far, and notes the trail in the transaction. */
void trail_take(struct transaction *tx, uintptr_t place);

/* Commits a plan, or ends a masked transaction, and updates the trail to match. */
bool trail_commit_plan(struct transaction *tx, uint64_t position);
void trail_end_masked(struct transaction *tx);

#endif
