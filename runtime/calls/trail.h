/* Keeps a counting thread's trail (common/abi/counting_abi.h) true through the runtime's work. */
#ifndef CTRACE_TRAIL_H
#define CTRACE_TRAIL_H

#include "runtime/calls/counting.h"

#define TRAIL_INLINE static inline __attribute__((always_inline))

/* NULL unless the thread counts, and no sample, fork or module waits for the masked path. */
TRAIL_INLINE struct counter_memory *counters_if_ready(const struct recorder *recorder)
{
	struct counter_memory *memory = recorder->counting.active;

	return memory && __atomic_load_n(&memory->header.limit, __ATOMIC_RELAXED) &&
			       recorder->generation == wipe_on_fork.generation
		       ? memory
		       : NULL;
}

TRAIL_INLINE void trail_move(struct trail *trail, uintptr_t frame, uintptr_t place)
{
	*(volatile uintptr_t *)&trail->probes.frame = frame;
	*(volatile uintptr_t *)&trail->probes.place = place;
	*(volatile uint64_t *)&trail->probes.tail = 0;
}

TRAIL_INLINE void trail_count(struct counter_memory *memory, uint32_t counter, uintptr_t frame,
			      uint32_t work)
{
	machine_add(&memory->counters[counter], 1);
	machine_add(&memory->trail.probes.work, work);
	trail_move(&memory->trail, frame, counter);
}

/* `target` is 0 for a direct tail call. */
TRAIL_INLINE void trail_begin_tail_call(struct trail *trail, const struct ctrace_point *point,
					uintptr_t target, uintptr_t return_address)
{
	trail->tail_point = point;
	trail->tail_body = ctrace_reach(&point->body);
	trail->tail_return_address = return_address;
	trail->probes.tail =
		site_key_mixed((struct site_key){ (uintptr_t)point, target * SITE_HASH_FACTOR }) |
		1;
}

/* After a commit, which has left the running call on top of the shadow stack. */
TRAIL_INLINE void trail_rest_on_shadow_stack(struct trail *trail, const struct recorder *recorder)
{
	uint64_t position = __atomic_load_n(&recorder->position, __ATOMIC_ACQUIRE);

	/* With no open call the frame is 0, and no return is too high. */
	trail->probes.highest_frame = recorder->shadow_stack[position_depth(position)].frame - 1;
	trail->probes.tail = 0;
}

/* At a transaction's start: records the work so far, and notes the trail in the transaction. */
void trail_take(struct transaction *tx);

/* Commits a plan, or ends a masked transaction, and updates the trail to match. */
bool trail_commit_plan(struct transaction *tx, const struct probe *probe, uint64_t position);
void trail_end_masked(struct transaction *tx, const struct probe *probe);

#endif
