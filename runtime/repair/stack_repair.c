#include "runtime/repair/stack_repair.h"

#include "runtime/calls/counting.h"
#include "runtime/calls/library_calls.h"
#include "runtime/calls/site_index.h"
#include "runtime/calls/tail_calls.h"
#include "runtime/calls/trail.h"
#include "runtime/events/arguments.h"
#include "runtime/events/events.h"
#include "runtime/events/locks.h"
#include "runtime/repair/arrival.h"
#include "runtime/repair/site_lookup.h"
#include "runtime/repair/trail_following.h"
#include "runtime/sys/code.h"

void repair_close_abandoned(struct transaction *tx, uintptr_t stack)
{
	arrival_close_dead_calls(tx, stack, true);
}

/* The outermost of the calls that share the innermost one's frame. */
static uint32_t first_in_frame(const struct transaction *tx)
{
	uintptr_t frame = shadow_top(tx)->frame;
	uint32_t depth = tx->depth;

	while (depth > 1 && shadow_call(tx, depth - 1)->frame == frame)
		depth--;
	return depth;
}

static bool same_function(const struct cached_site *a, const struct cached_site *b)
{
	return a->name == b->name && a->function->line == b->function->line &&
	       a->function->source_hash == b->function->source_hash;
}

static void open_entry(struct transaction *tx, const struct open_call *call,
		       const struct entry_probe *entry)
{
	transaction_open(tx, RECORD_ENTRY, call, entry->words);
	arguments_write(tx, entry->registers);
}

/* Ends the calls in the innermost frame. They are a tail chain, and so have one result. */
static void close_frame(struct transaction *tx, const struct registers *registers)
{
	for (uint32_t first = first_in_frame(tx); tx->depth >= first && !tx->refused;) {
		arguments_write_result(tx, registers);
		transaction_close_to(tx, tx->depth - 1, RECORD_EXIT);
	}
}

/* A function that is in the tail chain already is not opened again, so loops keep their depth. */
static void extend_tail_chain(struct transaction *tx, const struct open_call *call,
			      const struct entry_probe *entry)
{
	uint32_t depth = first_in_frame(tx);

	while (depth <= tx->depth && !same_function(shadow_call(tx, depth)->site, call->site))
		depth++;
	if (depth > tx->depth || call->site->flags & SITE_CONTINUES_CALLER) {
		open_entry(tx, call, entry);
		return;
	}

	struct open_call folded = *shadow_call(tx, depth);

	folded.site = call->site;
	transaction_open(tx, RECORD_REENTRY, call, entry->words);
	transaction_close_to(tx, depth, RECORD_EXIT);
	if (!tx->refused)
		transaction_replace_top(tx, &folded);
}

/* Whether the innermost call has gone on to another function, and may not have returned yet. */
static bool is_in_tail_call(const struct transaction *tx, const struct open_call *call)
{
	const struct open_call *top = shadow_top(tx);

	return top->frame == call->frame && call_ends_unseen(top) &&
	       (!top->return_address || top->return_address == call->return_address);
}

static bool is_watched(const struct transaction *tx)
{
	return tail_call_is_watched(shadow_call(tx, first_in_frame(tx)));
}

static bool is_tail_target(const struct transaction *tx, const struct entry_probe *entry)
{
	const struct ctrace_point *tail = shadow_top(tx)->tail;

	if (!tail)
		return false;
	if (!tail->place.target_hash)
		return entry->body->flags & CTRACE_BODY_STUB ||
		       code_is_entry_of(tx->recorder->tail_target, entry_address(entry));
	return tail->place.target_hash == entry->function->name_hash ||
	       tail_call_reaches_alias(tail, entry);
}

static void come_from_caller(struct transaction *tx, const struct open_call *call)
{
	struct cached_site *site = (struct cached_site *)call->site;
	struct activation caller = at_caller(site, call->frame);

	arrive_in(tx, caller);
	/* Only a frame whose return address is known is known exactly. */
	if (tx->is_masked && !tx->refused && site->load && shadow_top(tx)->return_address &&
	    caller.body->flags & CTRACE_BODY_COUNTABLE)
		site_index_set_distance(&tx->recorder->sites, site,
					shadow_top(tx)->frame - call->frame);
}

static void enter(struct transaction *tx, const struct entry_probe *entry)
{
	struct open_call call = { .frame = entry->frame, .return_address = *entry->return_slot };

	if (is_in_tail_call(tx, &call) && module_is_mapped(shadow_top(tx)->site->callee.module)) {
		bool is_target = is_tail_target(tx, entry);

		if (is_target || is_watched(tx)) {
			call.site = site_of_tail_call(tx, entry,
						      is_target ? shadow_top(tx)->tail : NULL);
			if (call.site && !counting_takes(tx, &call))
				extend_tail_chain(tx, &call, entry);
			return;
		}
	}
	call.site = site_of_call(tx, entry, call.return_address);
	if (!call.site)
		return;
	call.flags = call.site->kind;
	if (call.flags & SITE_UNPROBED_CALLER)
		call.flags = arrival_from_unprobed(tx, call.frame, call.flags);
	else
		come_from_caller(tx, &call);
	if (!counting_takes(tx, &call))
		open_entry(tx, &call, entry);
}

static void enter_body(struct transaction *tx, const struct probe *probe,
		       const struct ctrace_body *body)
{
	if (body->flags & CTRACE_BODY_STUB && !library_call_is_wanted(tx, body))
		return;
	enter(tx, &(struct entry_probe){
			  probe->address, body, ctrace_reach(&body->function), NULL, probe->stack,
			  machine_return_slot(probe->stack, probe->argument), probe->registers });
}

/*
 * An inlined call is entered, but the function that it is inlined in, its host, has no probes. So
 * calls that a jump has left may still be open in the same frame. Returns the new call's flags.
 */
static uint64_t enter_unprobed_host(struct transaction *tx, const struct open_call *call)
{
	if (shadow_top(tx)->frame == call->frame) {
		for (uint32_t depth = first_in_frame(tx); depth <= tx->depth; depth++)
			if (shadow_call(tx, depth)->site == call->site)
				transaction_close_to(tx, depth - 1, RECORD_INFERRED_EXIT);
	}

	struct activation host = at_frame(call->site->callee.body, call->frame);
	uint32_t depth = tx->depth;

	while (depth && shadow_call(tx, depth)->frame < call->frame &&
	       tx->depth - depth < MAX_CALLS_SEARCHED)
		depth--;
	if (depth && call_is(shadow_call(tx, depth), &host) &&
	    shadow_call(tx, depth)->return_address == call->return_address) {
		arrival_cut_to(tx, depth);
		return 0;
	}
	if (is_in_tail_call(tx, call) && is_watched(tx))
		return 0;
	return arrival_from_unprobed(tx, call->frame, 0);
}

static void enter_at_point(struct transaction *tx, const struct probe *probe)
{
	const struct ctrace_point *point = machine_descriptor(probe->address);
	const uint64_t *block = (const uint64_t *)probe->argument;
	struct entry_probe entry = { probe->address,
				     ctrace_reach(&point->body),
				     ctrace_reach(&point->function),
				     block + 1,
				     block[0],
				     machine_return_slot(block[0], probe->argument),
				     NULL };

	if (entry.function->flags & CTRACE_FUNCTION_EVENT) {
		arrive_in(tx, at_frame(entry.body, entry.frame));
		events_write(tx, entry.function, entry.words);
		return;
	}
	if (!entry.function->caption)
		entry.words = NULL;
	if (!(point->place.flags & CTRACE_PLACE_INLINED)) {
		enter(tx, &entry);
		return;
	}

	struct open_call call = { .frame = entry.frame,
				  .site = site_of_inlined_call(tx, &entry, point),
				  .return_address = *entry.return_slot };

	if (!call.site)
		return;
	if (entry.body->function)
		arrive_in(tx, at_frame(entry.body, call.frame));
	else
		call.flags = enter_unprobed_host(tx, &call);
	transaction_open(tx, RECORD_ENTRY, &call, entry.words);
}

/*
 * Ends the inlined calls and regions of the running function, which may have no probes itself. It
 * stops early at a call whose function has one of `kept_flags`.
 */
static void close_inlined(struct transaction *tx, const struct activation *running,
			  uint32_t kept_flags)
{
	while (tx->depth && !tx->refused && call_is(shadow_top(tx), running) &&
	       shadow_top(tx)->site->function != ctrace_follow(&running->body->function) &&
	       !(shadow_top(tx)->site->function->flags & kept_flags))
		transaction_close_to(tx, tx->depth - 1, RECORD_INFERRED_EXIT);
}

static void leave_at_point(struct transaction *tx, const struct probe *probe)
{
	const struct ctrace_point *point = machine_descriptor(probe->address);
	const struct ctrace_function *function = ctrace_reach(&point->function);
	struct activation running = at_frame(ctrace_reach(&point->body), probe->argument);
	uint32_t depth;

	arrive_in(tx, running);
	if (point->place.flags & CTRACE_PLACE_LANDS &&
	    !(function->flags & CTRACE_FUNCTION_REGION)) {
		close_inlined(tx, &running, 0);
		return;
	}
	for (depth = tx->depth; depth && call_is(shadow_call(tx, depth), &running); depth--) {
		if (shadow_call(tx, depth)->site->function == function) {
			transaction_close_to(tx, depth, RECORD_INFERRED_EXIT);
			break;
		}
	}
	if (!depth || !call_is(shadow_call(tx, depth), &running))
		arrival_resume_unseen(tx, &running, function);
	if (!(point->place.flags & CTRACE_PLACE_LANDS))
		transaction_close_to(tx, tx->depth - 1, RECORD_EXIT);
}

static void leave(struct transaction *tx, const struct ctrace_body *body, const struct probe *probe)
{
	arrive_in(tx, at_frame(body, probe->stack));
	if (tx->depth)
		close_frame(tx, probe->registers);
}

/* The same, where the probe does not say which function returns. */
static void return_from(struct transaction *tx, const struct probe *probe)
{
	uintptr_t frame = probe->stack;
	struct activation any = at_frame(NULL, frame);
	uintptr_t return_address = *(const uintptr_t *)frame;

	if (arrival_return_to(tx, &any)) {
		uintptr_t expected = shadow_top(tx)->return_address;

		if (tx->refused)
			return;
		if (!expected || expected == return_address)
			close_frame(tx, probe->registers);
		else
			transaction_close_to(tx, first_in_frame(tx) - 1, RECORD_INFERRED_EXIT);
		return;
	}
	if (!transaction_needs_mask(tx))
		return;

	const struct ctrace_body *caller = modules_find(return_address - 1).body;

	if (caller)
		arrive_in(tx, at_call(caller, frame + sizeof return_address));
	else
		arrival_close_dead_calls(tx, frame, false);
}

static bool frame_has_timed_call(const struct transaction *tx)
{
	for (uint32_t depth = first_in_frame(tx); depth <= tx->depth; depth++)
		if (!(shadow_call(tx, depth)->flags & CALL_WAS_COUNTED))
			return true;
	return false;
}

/* `target` is 0 for a direct tail call. */
static void begin_tail_call(struct transaction *tx, const struct probe *probe, uintptr_t frame,
			    uintptr_t target)
{
	const struct ctrace_point *point = machine_descriptor(probe->address);

	arrive_in(tx, at_frame(ctrace_reach(&point->body), frame));
	arrival_go_on_to(tx, point);
	if (!process.counting || tx->refused || !shadow_top(tx)->return_address)
		return;

	const struct cached_site *entry = tx->tail_call =
		tail_call_prepare(tx, probe->address, target);

	tx->counted_frame = frame;
	if (tx->refused || !entry->tail.may_end_unseen)
		return;
	/* Counted calls are not worth watching for. A callback would find them on the trail. */
	if (entry->counter && tx->recorder->counting.active && !frame_has_timed_call(tx))
		transaction_close_to(tx, first_in_frame(tx) - 1, RECORD_EXIT);
	else
		tail_call_watch(entry);
}

/* Whether the probe is right at the innermost call's return address, so its result is still there.
 */
static bool follows_call(const struct transaction *tx, const struct ctrace_body *body,
			 const struct probe *probe)
{
	enum {
		LONGEST_PROBE_BYTES = 13 /* a test and a jump; two probes and a call take more */
	};
	uintptr_t return_address = shadow_top(tx)->return_address;

	return code_after_probe(probe->address) - return_address <= LONGEST_PROBE_BYTES &&
	       code_switch_after(body, return_address);
}

static void come_back(struct transaction *tx, const struct ctrace_body *body,
		      const struct probe *probe)
{
	uintptr_t stack = probe->stack;
	struct activation running = at_call(body, stack);
	uint32_t depth = tx->depth;

	/* The unprobed end of a tail chain returns unseen, and may have switched fibers before. */
	while (depth && !call_is(shadow_call(tx, depth), &running) &&
	       !call_has_just_returned(shadow_call(tx, depth), stack))
		depth--;
	if (depth && call_has_just_returned(shadow_call(tx, depth), stack)) {
		arrival_cut_to(tx, depth);
		if (!tx->refused)
			close_frame(tx, probe->registers && follows_call(tx, body, probe)
						? probe->registers
						: NULL);
	}
	arrive_in(tx, running);
}

/*
 * After setjmp() has returned. A function that calls it is never inlined, so any inlined call that
 * is still open in this frame was left by the jump. A point that follows ends the regions that
 * were.
 */
static void land(struct transaction *tx, const struct ctrace_body *body, const struct probe *probe)
{
	uintptr_t stack = probe->stack;
	struct activation running = at_call(body, stack);

	if (shadow_top(tx)->flags & SITE_LIBRARY && call_has_just_returned(shadow_top(tx), stack))
		come_back(tx, body, probe);
	arrive_in(tx, running);
	close_inlined(tx, &running, CTRACE_FUNCTION_REGION);
}

static void catch_exception(struct transaction *tx, const struct ctrace_body *body, uintptr_t stack)
{
	struct activation running = at_call(body, stack);
	uint32_t depth = arrival_depth_of(tx, &running);

	/* An exception ends the calls that it passes through, on whatever stack they are. */
	if (depth)
		transaction_close_to(tx, depth, RECORD_INFERRED_EXIT);
	else
		arrive_in(tx, running);
}

/*
 * Elsewhere the probe's own frame leads to the counted calls. The masked path has begun with this.
 */
static bool needs_trail(const struct transaction *tx, const struct probe *probe)
{
	const struct cached_site *site;

	if (!tx->has_trail || tx->is_masked || probe->hook != CTRACE_HOOK_ENTER)
		return tx->has_trail && !tx->is_masked && probe->hook == CTRACE_HOOK_ENTER_POINT;
	site = sites_find(&tx->recorder->sites,
			  (struct site_key){ probe->address,
					     *machine_return_slot(probe->stack, probe->argument) });
	return tail_call_at(tx->recorder->counting.table.memory, tx->trail.place) ||
	       trail_is_in_library(&tx->trail) || !site || site->kind & SITE_UNPROBED_CALLER;
}

void repair_and_apply(struct transaction *tx, const struct probe *probe)
{
	const struct ctrace_body *body =
		probe->hook == CTRACE_HOOK_RETURN ? NULL : machine_descriptor(probe->address);

	if (needs_trail(tx, probe))
		trail_follow(tx, probe, false);
	switch (probe->hook) {
	case CTRACE_HOOK_ENTER:
		enter_body(tx, probe, body);
		break;
	case CTRACE_HOOK_LEAVE:
		leave(tx, body, probe);
		break;
	case CTRACE_HOOK_RETURN:
		return_from(tx, probe);
		break;
	case CTRACE_HOOK_TAIL_INDIRECT:
		tx->recorder->tail_target = machine_tail_target(probe->stack, probe->argument);
		begin_tail_call(tx, probe, probe->stack + sizeof(uintptr_t),
				tx->recorder->tail_target);
		break;
	case CTRACE_HOOK_TAIL:
		begin_tail_call(tx, probe, probe->stack, 0);
		break;
	case CTRACE_HOOK_RETURNED:
		come_back(tx, body, probe);
		break;
	case CTRACE_HOOK_LANDED:
		land(tx, body, probe);
		break;
	case CTRACE_HOOK_CAUGHT:
		catch_exception(tx, body, probe->stack);
		break;
	case CTRACE_HOOK_ENTER_POINT:
		enter_at_point(tx, probe);
		break;
	case CTRACE_HOOK_LEAVE_POINT:
		leave_at_point(tx, probe);
		break;
	case CTRACE_HOOK_NAMED:
		if (transaction_needs_mask(tx))
			come_back(tx, body, probe);
		break;
	case CTRACE_HOOK_LOCK:
		arrive_in(tx, at_frame(body, probe->stack));
		locks_write(tx, probe->lock);
		break;
	case CTRACE_HOOK_COUNT:
		break;
	}
}
