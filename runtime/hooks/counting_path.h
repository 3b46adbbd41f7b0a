/*
 * Counts the calls that the probes cannot count themselves, with no transaction. Each function
 * returns false to leave the probe to the fast or the slow path.
 */
#ifndef CTRACE_COUNTING_PATH_H
#define CTRACE_COUNTING_PATH_H

#include "runtime/calls/tail_calls.h"
#include "runtime/calls/trail.h"
#include "runtime/repair/stacks.h"
#include "runtime/sys/code.h"

TRAIL_INLINE const struct open_call *innermost_call(const struct recorder *recorder)
{
	return &recorder->shadow_stack[position_depth(
		__atomic_load_n(&recorder->position, __ATOMIC_ACQUIRE))];
}

/* An indirect tail call may have gone to unprobed code, which then called this function. */
TRAIL_INLINE bool is_tail_target(const struct cached_site *site, uintptr_t target)
{
	return site->place->target_hash || site->callee.body->flags & CTRACE_BODY_STUB ||
	       code_is_entry_of(target, (uintptr_t)ctrace_reach(&site->callee.body->hot.start));
}

/* Returns NULL if the site is new, or a tail call may have led here through unprobed code. */
TRAIL_INLINE const struct cached_site *site_by_trail(const struct recorder *recorder,
						     const struct counter_memory *memory,
						     uintptr_t probe, uintptr_t frame,
						     uintptr_t return_address)
{
	const struct cached_site *entry = tail_call_at(memory, memory->trail.place), *site;
	struct site_key key = { probe, return_address };

	if (!entry)
		return memory->trail.tail ? NULL : sites_find(&recorder->sites, key);
	if (memory->trail.frame != frame || entry->key.origin != return_address)
		return sites_find(&recorder->sites, key);
	site = sites_find(&recorder->sites,
			  (struct site_key){ probe, (uintptr_t)entry->tail.point });
	if (site && is_tail_target(site, entry->tail.target))
		return site;
	site = entry->tail.may_end_unseen ? sites_find(&recorder->sites, key) : NULL;
	return tail_call_has_ended_before(entry, site) ? site : NULL;
}

/*
 * A callback's caller stays on the shadow stack, so that is where an earlier one has returned to.
 */
TRAIL_INLINE bool has_returned_to_unprobed(const struct recorder *recorder,
					   const struct ctrace_trail *trail,
					   uintptr_t return_address)
{
	const struct cached_site *place;

	return trail->place == return_address ||
	       ((place = sites_find(&recorder->sites,
				    (struct site_key){ KEY_RETURN_ADDRESS, trail->place })) &&
		place->kind & SITE_UNPROBED_CALLER);
}

/* A signal handler between the stores finds no origin, and leaves no probe. */
TRAIL_INLINE void note_callback(struct counter_memory *memory, const struct cached_site *site,
				uint32_t counter)
{
	*(volatile uintptr_t *)&memory->callback.origin = 0;
	*(volatile uintptr_t *)&memory->callback.probe = site->key.probe;
	*(volatile uint64_t *)&memory->callback.counter = counter;
	*(volatile uintptr_t *)&memory->callback.origin = site->key.origin;
}

TRAIL_INLINE bool count_entry(struct recorder *recorder, struct counter_memory *memory,
			      const struct cached_site *site, uintptr_t frame,
			      uintptr_t return_address)
{
	uint32_t counter = site->fast_counter;
	uint32_t work = recorder->counting.hook_work;

	if (site->kind & SITE_UNPROBED_CALLER) {
		const struct open_call *top = innermost_call(recorder);

		if (!has_returned_to_unprobed(recorder, &memory->trail, return_address) ||
		    !stacks_may_call_back(recorder, top, frame))
			return false;
		counter = sites_counter_of(&recorder->sites, site, top->site);
		if (counter && recorder->counting.table.has_slots)
			note_callback(memory, site, counter);
		work *= 2;
	}
	/* Only the masked path fills a slot. */
	if (!counter || free_slot(&recorder->counting.table,
				  slot_key(site, return_address, memory->trail.tail), true))
		return false;
	trail_count(memory, counter, frame, site->kind & SITE_LIBRARY ? return_address : 0, work);
	return true;
}

TRAIL_INLINE bool count_return(struct counter_memory *memory, uintptr_t frame,
			       uintptr_t return_address)
{
	if (frame > memory->trail.highest_frame)
		return false;
	trail_move(&memory->trail, frame, return_address);
	/* Again, for the reason in return_routine.h. */
	return frame <= *(volatile uintptr_t *)&memory->trail.highest_frame;
}

/* A call that is on the shadow stack must note its tail call there. */
TRAIL_INLINE bool count_tail_call(struct recorder *recorder, struct counter_memory *memory,
				  const struct ctrace_point *point, uintptr_t frame,
				  uintptr_t return_address, uintptr_t target)
{
	const struct open_call *top = innermost_call(recorder);
	const struct cached_site *entry =
		sites_find(&recorder->sites, tail_call_key(point, target, return_address));

	if (!entry || !entry->counter ||
	    free_slot(&recorder->counting.table, entry->tail.slot_key, false))
		return false;
	if (frame > memory->trail.highest_frame &&
	    (frame != top->frame || top->site->callee.body == entry->callee.body ||
	     entry->tail.may_end_unseen))
		return false;
	trail_begin_tail_call(memory, entry, frame);
	machine_add(&memory->trail.work, recorder->counting.hook_work);
	/* A signal handler may have put the call on the shadow stack meanwhile. */
	return innermost_call(recorder) == top;
}

/* After a call. Returns whether nothing on the shadow stack can have ended in it. */
TRAIL_INLINE bool count_returned(struct recorder *recorder, struct counter_memory *memory,
				 uintptr_t stack)
{
	struct ctrace_trail *trail = &memory->trail;
	const struct open_call *top = innermost_call(recorder);

	/* Counted calls may fill any distance, unless a fiber may have been switched. */
	if (process.has_fibers ? top->frame - stack >= NEAR_CALLER_BYTES
			       : stack > trail->highest_frame)
		return false;

	/* The unprobed end of a tail chain may have returned just now. */
	const struct cached_site *entry = tail_call_at(memory, trail->place);

	if (entry && trail->frame + sizeof(uintptr_t) == stack)
		trail_move(trail, trail->frame, entry->key.origin);
	trail_end_library_call(trail, stack);
	machine_add(&trail->work, recorder->counting.hook_work / 2);
	return true;
}

#endif
