#include "runtime/calls/stack_repair.h"

#include "runtime/calls/site_lookup.h"
#include "runtime/calls/stacks.h"
#include "runtime/calls/suspended_fibers.h"

enum {
	MOST_NESTED_STACKS = 8,
	MOST_CALLS_SEARCHED = 256,
};

static struct activation at_frame(const struct ctrace_body *body, uintptr_t frame)
{
	return (struct activation){ body, frame, 0 };
}

static struct activation at_call(const struct ctrace_body *body, uintptr_t stack)
{
	return (struct activation){ body, stack + body->frame_distance, body->frame_slack };
}

/* Returns the depth of the innermost call above `floor` that has `flag`, or 0. */
static uint32_t innermost_with(const struct step *step, uint64_t flag, uint32_t floor)
{
	for (uint32_t depth = step->depth; depth > floor; depth--)
		if (step_call(step, depth)->flags & flag)
			return depth;
	return 0;
}

/* Control is back at `depth`. Calls on other stacks may go on later; the rest were left. */
static void cut_to(struct step *step, uint32_t depth)
{
	for (uint32_t fiber; (fiber = innermost_with(step, CALL_BEGINS_STACK, depth));) {
		if (!step_needs_exclusive(step))
			return;
		parked_suspend(step, fiber);
	}
	step_close_to(step, depth, RECORD_INFERRED_EXIT);
}

/* Fibers that switch straight to each other would otherwise pile up, thousands deep. */
static void make_room_for_stack(struct step *step)
{
	unsigned stacks = 0;

	if (!step_needs_exclusive(step))
		return;
	for (uint32_t depth = step->depth; depth; depth--)
		stacks += !!(step_call(step, depth)->flags & CALL_BEGINS_STACK);
	if (stacks >= MOST_NESTED_STACKS)
		parked_suspend(step, innermost_with(step, CALL_BEGINS_STACK, 0));
}

static uint32_t search_floor(const struct step *step)
{
	return step->depth > MOST_CALLS_SEARCHED ? step->depth - MOST_CALLS_SEARCHED : 0;
}

/*
 * A jump that lands in unprobed code passes no probe, so its victims are found afterwards. Returns
 * the flags of the innermost call from unprobed code that is left.
 */
static uint64_t close_dead_calls(struct step *step, uintptr_t frame, bool interrupts)
{
	while (step->depth && !step->refused) {
		uint32_t first = innermost_with(step, SITE_UNPROBED_CALLER, search_floor(step));
		bool has_callees = first && first < step->depth;

		/* Such a jump ends all that the unprobed code had called. */
		if (has_callees && stacks_call_is_dead(step, step_call(step, first), frame))
			cut_to(step, first - 1);
		/* A signal may have come just before the probe that knows how those ended. */
		else if (!(has_callees && interrupts) &&
			 stacks_call_is_dead(step, step_top(step), frame))
			step_close_to(step, step->depth - 1, RECORD_INFERRED_EXIT);
		else
			return step_call(step, first)->flags;
	}
	return 0;
}

/* The innermost calls look alive, but lie elsewhere. Returns from which depth on they are not. */
static uint32_t first_abandoned(struct step *step, uintptr_t frame)
{
	uint32_t left_behind = stacks_first_left_behind(step, frame);

	for (uint32_t depth = search_floor(step) + 1; depth < step->depth && !left_behind; depth++)
		if (step_call(step, depth)->flags & SITE_UNPROBED_CALLER &&
		    stacks_call_is_dead(step, step_call(step, depth), frame))
			return depth;
	return left_behind;
}

void nesting_close_abandoned(struct step *step, uintptr_t stack)
{
	close_dead_calls(step, stack, true);
}

/* Makes room for a call from unprobed code. Returns its flags. */
static uint64_t come_from_unprobed(struct step *step, uintptr_t frame, uint64_t flags)
{
	bool interrupts = flags & SITE_SIGNAL_HANDLER;
	uint64_t outer_flags = close_dead_calls(step, frame, interrupts);

	flags |= SITE_UNPROBED_CALLER;
	if (interrupts)
		return flags;

	bool switched = stacks_switched(step, frame);
	uint32_t abandoned = switched ? first_abandoned(step, frame)
			     : outer_flags & (CALL_BEGINS_STACK | SITE_SIGNAL_HANDLER)
				     ? stacks_first_left_behind(step, frame)
				     : 0;

	if (abandoned) {
		cut_to(step, abandoned - 1);
		close_dead_calls(step, frame, false);
		switched = stacks_switched(step, frame);
	}
	if (!switched)
		return flags;
	make_room_for_stack(step);
	return flags | CALL_BEGINS_STACK;
}

static uint32_t depth_of(const struct step *step, const struct activation *running)
{
	uint32_t depth = step->depth;

	while (depth && !call_is(step_call(step, depth), running))
		depth--;
	return depth;
}

/* It began before the recording, or on another thread. */
static void resume_unseen(struct step *step, const struct activation *running,
			  const struct ctrace_function *function)
{
	const struct open_call *top = step_top(step);
	bool shares_frame = step->depth && call_is(top, running);
	struct open_call call = { .frame = running->lowest_frame,
				  .site = site_of_unseen_call(step, running->body, function) };

	if (!call.site || !step_needs_exclusive(step))
		return;
	call.flags = shares_frame ? 0 : come_from_unprobed(step, call.frame, 0);
	step_open(step, RECORD_RESUME, &call, NULL);
}

/* Makes the running function the innermost call, if it or a function inlined in it has one. */
static bool return_to(struct step *step, const struct activation *running)
{
	uint32_t depth = depth_of(step, running);

	if (depth) {
		if (depth < step->depth)
			cut_to(step, depth);
		return true;
	}
	if (!unforked.parked || !step_needs_exclusive(step))
		return false;
	make_room_for_stack(step);
	return parked_resume(step, running);
}

static inline void arrive_in(struct step *step, struct activation running)
{
	if ((step->depth && call_is(step_top(step), &running)) || return_to(step, &running))
		return;
	if (running.body->function)
		resume_unseen(step, &running, ctrace_follow(&running.body->function));
	else
		close_dead_calls(step, running.lowest_frame, false);
}

/* The outermost of the calls that share the innermost one's frame. */
static uint32_t first_in_frame(const struct step *step)
{
	uintptr_t frame = step_top(step)->frame;
	uint32_t depth = step->depth;

	while (depth > 1 && step_call(step, depth - 1)->frame == frame)
		depth--;
	return depth;
}

static bool same_function(const struct site *a, const struct site *b)
{
	return a->name == b->name && a->function->line == b->function->line &&
	       a->function->source_hash == b->function->source_hash;
}

/* A function that is in the tail chain already is not opened again, so loops keep their depth. */
static void extend_tail_chain(struct step *step, const struct open_call *call,
			      const uint64_t *words)
{
	uint32_t depth = first_in_frame(step);

	while (depth <= step->depth && !same_function(step_call(step, depth)->site, call->site))
		depth++;
	if (depth > step->depth || call->site->flags & SITE_CONTINUES_CALLER) {
		step_open(step, RECORD_ENTRY, call, words);
		return;
	}

	struct open_call folded = *step_call(step, depth);

	folded.site = call->site;
	step_open(step, RECORD_REENTRY, call, words);
	step_close_to(step, depth, RECORD_EXIT);
	if (!step->refused)
		step_replace_top(step, &folded);
}

/* Whether the innermost call has gone on to another function, and may not have returned yet. */
static bool is_in_tail_call(const struct step *step, const struct open_call *call)
{
	const struct open_call *top = step_top(step);

	return top->frame == call->frame && top->tail &&
	       (!top->return_address || top->return_address == call->return_address);
}

/* If it had returned, its caller's probe would have closed it. */
static bool is_watched(const struct step *step)
{
	return step_call(step, first_in_frame(step))->flags & SITE_WATCHED;
}

static bool is_tail_target(const struct step *step, const struct entry *entry)
{
	const struct ctrace_point *tail = step_top(step)->tail;

	if (!tail->place.target_hash)
		return machine_is_entry_of(step->recorder->tail_target, entry_address(entry));
	return tail->place.target_hash == entry->function->name_hash ||
	       tail_call_reaches_alias(tail, entry);
}

static void enter(struct step *step, const struct entry *entry)
{
	struct open_call call = { .frame = entry->frame, .return_address = *entry->return_slot };

	if (is_in_tail_call(step, &call) &&
	    module_is_attached(step_top(step)->site->callee.module)) {
		bool is_target = is_tail_target(step, entry);

		if (is_target || is_watched(step)) {
			call.site = site_of_tail_call(step, entry,
						      is_target ? step_top(step)->tail : NULL);
			if (call.site)
				extend_tail_chain(step, &call, entry->words);
			return;
		}
	}
	call.site = site_of_call(step, entry, call.return_address);
	if (!call.site)
		return;
	call.flags = call.site->kind;
	if (call.flags & SITE_UNPROBED_CALLER)
		call.flags = come_from_unprobed(step, call.frame, call.flags);
	else
		arrive_in(step,
			  at_call(call.site->caller.body, call.frame + sizeof call.return_address));
	step_open(step, RECORD_ENTRY, &call, entry->words);
}

/* With no probe at the host's own entry, calls left by a jump may lie in its frame still. */
static uint64_t enter_unprobed_host(struct step *step, const struct open_call *call)
{
	if (step_top(step)->frame == call->frame) {
		for (uint32_t depth = first_in_frame(step); depth <= step->depth; depth++)
			if (step_call(step, depth)->site == call->site)
				step_close_to(step, depth - 1, RECORD_INFERRED_EXIT);
	}

	struct activation host = at_frame(call->site->callee.body, call->frame);
	uint32_t depth = step->depth;

	while (depth && step_call(step, depth)->frame < call->frame &&
	       step->depth - depth < MOST_CALLS_SEARCHED)
		depth--;
	if (depth && call_is(step_call(step, depth), &host) &&
	    step_call(step, depth)->return_address == call->return_address) {
		cut_to(step, depth);
		return 0;
	}
	if (is_in_tail_call(step, call) && is_watched(step))
		return 0;
	return come_from_unprobed(step, call->frame, 0);
}

static void enter_at_point(struct step *step, const struct probe *probe)
{
	const struct ctrace_point *point = machine_descriptor(probe->address);
	const uint64_t *block = (const uint64_t *)probe->argument;
	struct entry entry = { probe->address,
			       ctrace_reach(&point->body),
			       ctrace_reach(&point->function),
			       block + 1,
			       block[0],
			       machine_return_slot(block[0], probe->argument) };

	if (!entry.function->caption)
		entry.words = NULL;
	if (!(point->place.flags & CTRACE_PLACE_INLINED)) {
		enter(step, &entry);
		return;
	}

	struct open_call call = { .frame = entry.frame,
				  .site = site_of_inlined_call(step, &entry, point),
				  .return_address = *entry.return_slot };

	if (!call.site)
		return;
	if (entry.body->function)
		arrive_in(step, at_frame(entry.body, call.frame));
	else
		call.flags = enter_unprobed_host(step, &call);
	step_open(step, RECORD_ENTRY, &call, entry.words);
}

static void leave_at_point(struct step *step, const struct probe *probe)
{
	const struct ctrace_point *point = machine_descriptor(probe->address);
	const struct ctrace_function *function = ctrace_reach(&point->function);
	struct activation running = at_frame(ctrace_reach(&point->body), probe->argument);
	uint32_t depth;

	arrive_in(step, running);
	for (depth = step->depth; depth && call_is(step_call(step, depth), &running); depth--) {
		if (step_call(step, depth)->site->function == function) {
			step_close_to(step, depth, RECORD_INFERRED_EXIT);
			step_close_to(step, depth - 1, RECORD_EXIT);
			return;
		}
	}
	resume_unseen(step, &running, function);
	step_close_to(step, step->depth - 1, RECORD_EXIT);
}

static void leave(struct step *step, const struct ctrace_body *body, uintptr_t frame)
{
	arrive_in(step, at_frame(body, frame));
	if (step->depth)
		step_close_to(step, first_in_frame(step) - 1, RECORD_EXIT);
}

static void begin_tail_call(struct step *step, const struct ctrace_point *point, uintptr_t frame)
{
	arrive_in(step, at_frame(ctrace_reach(&point->body), frame));
	if (step->refused || !step->depth)
		return;

	struct open_call call = *step_top(step);

	call.tail = point;
	step_replace_top(step, &call);
}

static bool has_just_returned(const struct open_call *call, uintptr_t stack)
{
	return call->tail && call->frame + sizeof call->return_address == stack;
}

static void come_back(struct step *step, const struct ctrace_body *body, uintptr_t stack)
{
	struct activation running = at_call(body, stack);
	uint32_t depth = step->depth;

	/* The unprobed end of a tail chain returns unseen, and may have switched fibers before. */
	while (depth && !call_is(step_call(step, depth), &running) &&
	       !has_just_returned(step_call(step, depth), stack))
		depth--;
	if (depth && has_just_returned(step_call(step, depth), stack)) {
		cut_to(step, depth);
		if (!step->refused)
			step_close_to(step, first_in_frame(step) - 1, RECORD_EXIT);
	}
	arrive_in(step, running);
}

/* A function that calls setjmp() is never inlined, so what is inlined in it was jumped out of. */
static void land(struct step *step, const struct ctrace_body *body, uintptr_t stack)
{
	struct activation running = at_call(body, stack);

	arrive_in(step, running);
	while (step->depth && !step->refused && call_is(step_top(step), &running) &&
	       step_top(step)->site->function != ctrace_follow(&body->function))
		step_close_to(step, step->depth - 1, RECORD_INFERRED_EXIT);
}

static void catch_exception(struct step *step, const struct ctrace_body *body, uintptr_t stack)
{
	struct activation running = at_call(body, stack);
	uint32_t depth = depth_of(step, &running);

	/* An exception ends what it passes, on whatever stack. */
	if (depth)
		step_close_to(step, depth, RECORD_INFERRED_EXIT);
	else
		arrive_in(step, running);
}

void nesting_follow(struct step *step, const struct probe *probe)
{
	const void *descriptor = machine_descriptor(probe->address);
	const struct ctrace_body *body = descriptor;

	switch (probe->hook) {
	case CTRACE_HOOK_ENTER:
		enter(step, &(struct entry){ probe->address, body, ctrace_reach(&body->function),
					     NULL, probe->stack,
					     machine_return_slot(probe->stack, probe->argument) });
		break;
	case CTRACE_HOOK_LEAVE:
		leave(step, body, probe->stack);
		break;
	case CTRACE_HOOK_TAIL_INDIRECT:
		step->recorder->tail_target = machine_tail_target(probe->stack, probe->argument);
		begin_tail_call(step, descriptor, probe->stack + sizeof(uintptr_t));
		break;
	case CTRACE_HOOK_TAIL:
		begin_tail_call(step, descriptor, probe->stack);
		break;
	case CTRACE_HOOK_RETURNED:
		come_back(step, body, probe->stack);
		break;
	case CTRACE_HOOK_LANDED:
		land(step, body, probe->stack);
		break;
	case CTRACE_HOOK_CAUGHT:
		catch_exception(step, body, probe->stack);
		break;
	case CTRACE_HOOK_ENTER_POINT:
		enter_at_point(step, probe);
		break;
	case CTRACE_HOOK_LEAVE_POINT:
		leave_at_point(step, probe);
		break;
	case CTRACE_HOOK_NAMED:
		step_needs_exclusive(step);
		break;
	case CTRACE_HOOK_COUNT:
		break;
	}
}
