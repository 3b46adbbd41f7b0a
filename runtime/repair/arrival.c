#include "runtime/repair/arrival.h"

#include "runtime/calls/tail_calls.h"
#include "runtime/repair/site_lookup.h"
#include "runtime/repair/stacks.h"
#include "runtime/repair/unseen_callers.h"
#include "runtime/sys/kernel.h"

enum {
	MAX_NESTED_STACKS = 8,
};

/* Returns the depth of the innermost call above `floor` that has `flag`, or 0. */
static uint32_t innermost_with(const struct transaction *tx, uint64_t flag, uint32_t floor)
{
	for (uint32_t depth = tx->depth; depth > floor; depth--)
		if (shadow_call(tx, depth)->flags & flag)
			return depth;
	return 0;
}

void arrival_cut_to(struct transaction *tx, uint32_t depth)
{
	for (uint32_t fiber; (fiber = innermost_with(tx, CALL_BEGINS_STACK, depth));) {
		if (!transaction_needs_mask(tx))
			return;
		fibers_suspend(tx, fiber);
	}
	transaction_close_to(tx, depth, RECORD_INFERRED_EXIT);
}

/*
 * Suspends the innermost fiber if many are nested. Fibers that switch straight to each other would
 * otherwise pile up, thousands deep.
 */
static void make_room_for_stack(struct transaction *tx)
{
	unsigned stacks = 0;

	if (!transaction_needs_mask(tx))
		return;
	for (uint32_t depth = tx->depth; depth; depth--)
		stacks += !!(shadow_call(tx, depth)->flags & CALL_BEGINS_STACK);
	if (stacks >= MAX_NESTED_STACKS)
		fibers_suspend(tx, innermost_with(tx, CALL_BEGINS_STACK, 0));
}

static uint32_t search_floor(const struct transaction *tx)
{
	return tx->depth > MAX_CALLS_SEARCHED ? tx->depth - MAX_CALLS_SEARCHED : 0;
}

uint64_t arrival_close_dead_calls(struct transaction *tx, uintptr_t frame, bool interrupts)
{
	while (tx->depth && !tx->refused) {
		uint32_t first = innermost_with(tx, SITE_UNPROBED_CALLER, search_floor(tx));
		bool has_callees = first && first < tx->depth;

		/* Such a jump ends all that the unprobed code had called. */
		if (has_callees && stacks_call_is_dead(tx, shadow_call(tx, first), frame))
			arrival_cut_to(tx, first - 1);
		/*
		 * A signal may have come just before the probe that would close the callees
		 * exactly.
		 */
		else if (!(has_callees && interrupts) &&
			 stacks_call_is_dead(tx, shadow_top(tx), frame))
			transaction_close_to(tx, tx->depth - 1, RECORD_INFERRED_EXIT);
		else
			return shadow_call(tx, first)->flags;
	}
	return 0;
}

/*
 * The innermost calls look alive, but are on another stack than `frame`. Returns the depth of the
 * first one that was abandoned, or 0.
 */
static uint32_t first_abandoned(struct transaction *tx, uintptr_t frame)
{
	uint32_t left_behind = stacks_first_left_behind(tx, frame);

	for (uint32_t depth = search_floor(tx) + 1; depth < tx->depth && !left_behind; depth++)
		if (shadow_call(tx, depth)->flags & SITE_UNPROBED_CALLER &&
		    stacks_call_is_dead(tx, shadow_call(tx, depth), frame))
			return depth;
	return left_behind;
}

uint64_t arrival_from_unprobed(struct transaction *tx, uintptr_t frame, uint64_t flags)
{
	bool interrupts = flags & SITE_SIGNAL_HANDLER;

	if (interrupts)
		stacks_note_handler(tx->recorder, frame);

	uint64_t outer_flags = arrival_close_dead_calls(tx, frame, interrupts);

	flags |= SITE_UNPROBED_CALLER;
	if (interrupts)
		return flags;
	if (PROBE_IS_X86_64)
		stacks_is_own(tx, frame);

	bool switched = stacks_switched(tx, frame);
	uint32_t abandoned = switched ? first_abandoned(tx, frame)
			     : outer_flags & (CALL_BEGINS_STACK | SITE_SIGNAL_HANDLER)
				     ? stacks_first_left_behind(tx, frame)
				     : 0;

	if (abandoned) {
		arrival_cut_to(tx, abandoned - 1);
		arrival_close_dead_calls(tx, frame, false);
		switched = stacks_switched(tx, frame);
	}
	if (!switched)
		return flags;
	make_room_for_stack(tx);
	if (!tx->refused && !process.has_fibers)
		tail_calls_watch_all();
	return flags | CALL_BEGINS_STACK;
}

uint32_t arrival_depth_of(const struct transaction *tx, const struct activation *running)
{
	uint32_t depth = tx->depth;

	for (; depth && !call_is(shadow_call(tx, depth), running); depth--)
		if (!tx->recorder->frames_have_risen && process.counting &&
		    shadow_call(tx, depth)->frame > running->lowest_frame + running->slack)
			return 0;
	return depth;
}

void arrival_resume_unseen(struct transaction *tx, const struct activation *running,
			   const struct ctrace_function *function)
{
	const struct open_call *top = shadow_top(tx);
	bool shares_frame = tx->depth && call_is(top, running);
	struct open_call call = { .frame = running->lowest_frame,
				  .site = site_of_unseen_call(tx, running->body, function) };

	if (!call.site || !transaction_needs_mask(tx))
		return;
	call.flags = CALL_PREDATES | (shares_frame ? 0 : arrival_from_unprobed(tx, call.frame, 0));
	transaction_open(tx, RECORD_RESUME, &call, NULL);
}

bool arrival_return_to(struct transaction *tx, const struct activation *running)
{
	uint32_t depth = arrival_depth_of(tx, running);

	if (depth) {
		if (depth < tx->depth)
			arrival_cut_to(tx, depth);
		return true;
	}
	if (!wipe_on_fork.fibers || !transaction_needs_mask(tx))
		return false;
	make_room_for_stack(tx);
	return fibers_resume(tx, running);
}

/* A stretch may begin on a fiber. That is switched out once the thread's own stack is found. */
static uint64_t arrive_outermost(struct transaction *tx, uintptr_t frame)
{
	if (tx->depth && stacks_is_own(tx, frame) &&
	    !stacks_is_own(tx, shadow_call(tx, 1)->frame)) {
		tx->recorder->shadow_stack[1].flags |= CALL_BEGINS_STACK;
		arrival_cut_to(tx, 0);
	}
	return arrival_from_unprobed(tx, frame, 0);
}

static void resume_calls(struct transaction *tx, const struct unseen_call *calls, uint32_t count)
{
	for (uint32_t i = count; i-- && !tx->refused;) {
		const struct ctrace_body *body = calls[i].body;
		struct open_call call = { calls[i].frame,
					  site_of_unseen_call(tx, body,
							      ctrace_follow(&body->function)),
					  calls[i].return_address, .flags = CALL_PREDATES };

		if (!call.site)
			return;
		if (i == count - 1)
			call.flags |= arrive_outermost(tx, call.frame);
		transaction_open(tx, RECORD_RESUME, &call, NULL);
	}
}

static void resume_with_callers(struct transaction *tx, const struct activation *running)
{
	uint32_t count = unseen_calls_find(tx, *running, NULL, 0);
	struct unseen_call *calls = kernel_allocate(count * sizeof *calls);

	if (!calls) {
		transaction_give_up(tx, LOSS_NO_MEMORY);
		return;
	}
	unseen_calls_find(tx, *running, calls, count);

	uint32_t unseen = 1;

	while (unseen < count &&
	       !arrival_depth_of(
		       tx, &(struct activation){ calls[unseen].body, calls[unseen].frame, 0 }))
		unseen++;
	resume_calls(tx, calls, unseen);
	kernel_free(calls, count * sizeof *calls);
}

static void arrive_unseen(struct transaction *tx, const struct activation *running)
{
	const struct buffers_header *header = process.buffers.header;
	bool follows_gap = header && (!tx->depth || process.attachments || header->resumed_ticks);

	/* The portable probe knows where a return address lies only once it has seen the entry. */
	if (PROBE_IS_X86_64 && follows_gap && running->body->function &&
	    !(tx->depth && call_is(shadow_top(tx), running))) {
		if (transaction_needs_mask(tx))
			resume_with_callers(tx, running);
	} else if (running->body->function) {
		arrival_resume_unseen(tx, running, ctrace_follow(&running->body->function));
	} else {
		arrival_close_dead_calls(tx, running->lowest_frame, false);
	}
}

/* The lowest frame at or above `frame` that an open call has, or UINTPTR_MAX. */
static uintptr_t next_known_frame(struct transaction *tx, uintptr_t frame, bool or_suspended)
{
	uintptr_t next = UINTPTR_MAX;

	for (uint32_t depth = tx->depth; depth; depth--) {
		if (shadow_call(tx, depth)->frame < frame)
			continue;
		next = MIN(next, shadow_call(tx, depth)->frame);
		if (!tx->recorder->frames_have_risen || next - frame < NEAR_CALLER_BYTES)
			break;
	}
	if (or_suspended && next - frame >= NEAR_CALLER_BYTES && wipe_on_fork.fibers &&
	    transaction_needs_mask(tx))
		next = MIN(next, fibers_next_frame(frame));
	return next;
}

/* Returns false if the walk is lost before it comes to an open call or to unprobed code. */
static bool walk_to_known_call(struct transaction *tx, struct walk *walk)
{
	uintptr_t known = 0;

	while (!walk->has_left_probes && !tx->refused) {
		if (known < walk->at.lowest_frame && known && walk->is_doubtful)
			return false;
		if (known < walk->at.lowest_frame)
			known = next_known_frame(tx, walk->at.lowest_frame, !walk->is_checked);
		/* A dead call with alloca() must not pass for an outer call of its function. */
		if (known - walk->at.lowest_frame <= walk->at.slack &&
		    arrival_return_to(tx, walk->is_checked
						  ? &(struct activation){ walk->at.body, known, 0 }
						  : &walk->at))
			return true;
		if (!walk_step(tx, walk))
			return false;
		/* A call in that very frame has taken the open call's place. */
		if (walk->calls[walk->count - 1].frame == known && walk->at.lowest_frame != known)
			known = 0;
	}
	return !tx->refused;
}

static void open_found_calls(struct transaction *tx, const struct walk *walk)
{
	for (uint32_t i = walk->count; i-- && !tx->refused;) {
		const struct found_call *found = &walk->calls[i];
		struct open_call call = { found->frame, found->site, found->return_address,
					  .flags = found->site->kind };

		if (walk->has_left_probes && i == walk->count - 1)
			call.flags = arrival_from_unprobed(tx, call.frame, call.flags);
		if (i && walk->calls[i - 1].site->flags & SITE_TAIL_CALL)
			call.tail =
				(const struct ctrace_point *)walk->calls[i - 1].site->key.origin;
		call.flags |= CALL_WAS_COUNTED | CALL_PREDATES;
		transaction_open(tx, RECORD_COUNTED_CALL, &call, NULL);
	}
}

bool arrival_by_walk(struct transaction *tx, struct walk *walk)
{
	bool is_whole = walk_to_known_call(tx, walk);

	if (!is_whole && walk->is_checked)
		return false;
	if (!is_whole && !tx->refused)
		arrive_unseen(tx, &walk->at);
	open_found_calls(tx, walk);
	return true;
}

void arrival_elsewhere(struct transaction *tx, const struct activation *running)
{
	struct walk walk;

	if (process.counting) {
		walk_begin(&walk, *running, false);
		arrival_by_walk(tx, &walk);
	} else if (!arrival_return_to(tx, running)) {
		arrive_unseen(tx, running);
	}
}

void arrival_go_on_to(struct transaction *tx, const struct ctrace_point *tail)
{
	struct open_call call = *shadow_top(tx);

	call.tail = tail;
	if (!tx->refused && tx->depth)
		transaction_replace_top(tx, &call);
}
