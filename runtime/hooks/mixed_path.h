/*
 * The fast path of a process that counts calls. A probe is counted if it can be, and else timed as
 * fast_path.h would, with the trail kept true. Each function returns false for the slow path.
 */
#ifndef CTRACE_MIXED_PATH_H
#define CTRACE_MIXED_PATH_H

#include "runtime/hooks/fast_path.h"

/* Evaluates `timing`, one of fast_path.h's functions, if the thread may take that path. */
#define TIMED(recorder, timing)                                                                    \
	(process.has_fast_path && (!(recorder)->counting.active || counters_if_ready(recorder)) && \
	 (timing) && note_commit(recorder))

INLINE bool note_commit(const struct recorder *recorder)
{
	struct counter_memory *memory = recorder->counting.active;

	if (memory)
		trail_rest_on_shadow_stack(memory, recorder);
	return true;
}

/* Then the next entry has the return address of a call that it is not. */
INLINE bool is_in_counted_tail_call(const struct recorder *recorder)
{
	const struct counter_memory *memory = recorder->counting.active;

	return memory &&
	       (tail_call_at(memory, memory->trail.place) || trail_is_in_library(&memory->trail)) &&
	       memory->trail.frame <= memory->trail.highest_frame;
}

INLINE bool mixed_enter(struct recorder *recorder, uintptr_t probe, const uintptr_t *frame)
{
	struct counter_memory *memory = recorder->counting.active;
	struct stack_view view = view_of(recorder);
	const struct cached_site *site;

	if (!memory)
		site = site_by_shadow_stack(view, probe, frame);
	else if (counters_if_ready(recorder))
		site = site_by_trail(recorder, memory, probe, (uintptr_t)frame, *frame);
	else
		return false;
	if (!site)
		return false;
	if (site->is_countable && site->load->is_counted)
		return memory && count_entry(recorder, memory, site, (uintptr_t)frame, *frame);
	return process.has_fast_path && enter_site(VARIANT_COUNTING, view, site, frame, NULL) &&
	       note_commit(recorder);
}

INLINE bool mixed_leave(struct recorder *recorder, const uintptr_t *frame)
{
	struct counter_memory *memory = counters_if_ready(recorder);

	return (memory && count_return(memory, (uintptr_t)frame, *frame)) ||
	       TIMED(recorder, fast_leave(VARIANT_COUNTING, recorder, (uintptr_t)frame));
}

/* `target` is 0 for a direct tail call. */
INLINE bool mixed_tail(struct recorder *recorder, uintptr_t probe, const uintptr_t *frame,
		       uintptr_t target)
{
	struct counter_memory *memory = counters_if_ready(recorder);
	const struct ctrace_point *point = machine_descriptor(probe);

	if (memory && count_tail_call(recorder, memory, point, (uintptr_t)frame, *frame, target))
		return true;

	const struct cached_site *entry =
		sites_find(&recorder->sites, tail_call_key(point, target, *frame));
	const struct open_call *top = innermost_call(recorder);

	if (!entry || top->frame != (uintptr_t)frame ||
	    top->site->callee.body != entry->callee.body ||
	    (memory &&
	     (!entry->counter || (entry->tail.may_end_unseen && top->flags & CALL_WAS_COUNTED))))
		return false;
	tail_call_watch(entry);
	if (!TIMED(recorder, fast_tail(recorder, probe, (uintptr_t)frame)))
		return false;
	if (target)
		recorder->tail_target = target;
	/* Read again, since a signal handler may have let the thread count meanwhile. */
	memory = recorder->counting.active;
	if (memory)
		trail_begin_tail_call(memory, entry, (uintptr_t)frame);
	return true;
}

INLINE bool mixed_returned(struct recorder *recorder, uintptr_t stack)
{
	struct counter_memory *memory = counters_if_ready(recorder);
	struct stack_view view = view_of(recorder);

	if (call_has_just_returned(view.top, stack))
		return TIMED(recorder, close_returned_calls(VARIANT_COUNTING, view));
	if (recorder->counting.active)
		return memory && count_returned(recorder, memory, stack);
	return fast_returned(recorder, stack);
}

/* After setjmp() has returned 0. Fibers may jump back to it, and must find its caller open. */
INLINE bool has_only_saved(const struct recorder *recorder, uintptr_t probe, uintptr_t stack)
{
	const struct ctrace_body *body = machine_descriptor(probe);
	struct counter_memory *memory = counters_if_ready(recorder);

	if (!(body->flags & CTRACE_BODY_COUNTABLE) || process.has_fibers || !memory ||
	    stack > memory->trail.highest_frame)
		return false;
	trail_end_library_call(&memory->trail, stack);
	return true;
}

#endif
