#include "runtime/repair/counted_calls.h"

#include "runtime/repair/stacks.h"
#include "runtime/sys/kernel.h"

enum {
	FIRST_LONG_WALK = 1024,
	MAX_TAIL_CHAIN = 64,
};

void walk_begin(struct walk *walk, struct activation running, bool is_checked)
{
	walk->at = running;
	walk->is_checked = is_checked;
	walk->is_doubtful = walk->has_left_probes = false;
	walk->return_address = 0;
	walk->count = 0;
	walk->calls = walk->room;
}

static struct cached_site *find(const struct transaction *tx, uintptr_t probe, uintptr_t origin)
{
	return sites_find(&tx->recorder->sites, (struct site_key){ probe, origin });
}

bool walk_begin_at_place(struct transaction *tx, struct walk *walk, uintptr_t place,
			 uintptr_t frame)
{
	struct activation running = { .lowest_frame = frame };

	if (place < MAX_COUNTERS) {
		const struct cached_site *site =
			tx->recorder->counting.table.memory->arcs[place].site;

		if (!site || !site_is_mapped(site))
			return false;
		running.body = site->callee.body;
	} else {
		const struct cached_site *entry = find(tx, KEY_RETURN_ADDRESS, place);

		if (!entry || entry->kind & SITE_UNPROBED_CALLER || !site_is_mapped(entry))
			return false;
		running = at_caller(entry, running.lowest_frame);
	}
	walk_begin(walk, running, true);
	return true;
}

static bool is_goal(const struct transaction *tx, const struct cached_site *body, uintptr_t goal)
{
	return (uintptr_t)body->callee.body == goal || find(tx, body->body.probe, goal);
}

/* Searches backwards, breadth first. Returns the last tail call of the shortest chain. */
static struct cached_site *search_tail_calls(struct transaction *tx, struct cached_site *target,
					     uintptr_t goal)
{
	uint32_t search = ++tx->recorder->counting.searches;
	struct cached_site *last = target;

	target->body.search = search;
	target->body.next_searched = NULL;
	for (struct cached_site *body = target; body; body = body->body.next_searched) {
		for (struct cached_site *site = body->body.tail_calls; site;
		     site = site->next_tail_call) {
			struct cached_site *caller =
				find(tx, KEY_BODY, (uintptr_t)site->caller.body);

			if (!caller || caller->body.search == search || !site_is_mapped(site))
				continue;
			/* Any other call would be on the shadow stack. */
			if (!(caller->callee.body->flags & CTRACE_BODY_COUNTABLE) &&
			    (uintptr_t)caller->callee.body != goal)
				continue;
			caller->body.search = search;
			caller->body.next_searched = NULL;
			caller->via = body == target ? site : body->via;
			if (is_goal(tx, caller, goal))
				return caller->via;
			last = last->body.next_searched = caller;
		}
	}
	return NULL;
}

/*
 * A tail call leaves nothing on the stack. So this takes the shortest chain of known tail calls
 * that starts at `goal`: a return address, or a body that is on the shadow stack.
 */
static const struct cached_site *tail_call_from(struct transaction *tx, struct cached_site *body,
						uintptr_t goal)
{
	struct cached_site *known = find(tx, (uintptr_t)body, goal);

	if (known || !body->body.tail_calls || !transaction_needs_mask(tx))
		return known ? known->via : NULL;

	struct cached_site *site = search_tail_calls(tx, body, goal);

	if (site && (known = sites_add(&tx->recorder->sites,
				       &(struct cached_site){ .key = { (uintptr_t)body, goal },
							      .callee = site->callee,
							      .caller = site->caller })))
		known->via = site;
	return site;
}

static const struct cached_site *site_of_frame(struct transaction *tx, struct cached_site *body,
					       uintptr_t frame, uintptr_t return_address)
{
	const struct open_call *top = shadow_top(tx);
	const struct cached_site *site;

	if (top->frame == frame && top->tail && top->return_address == return_address &&
	    ((site = find(tx, body->body.probe, (uintptr_t)top->tail)) ||
	     (site = tail_call_from(tx, body, (uintptr_t)top->site->callee.body))))
		return site;
	if (!find(tx, KEY_RETURN_ADDRESS, return_address))
		return NULL;
	site = find(tx, body->body.probe, return_address);
	return site ? site : tail_call_from(tx, body, return_address);
}

static bool make_room(struct transaction *tx, struct walk *walk)
{
	struct counting *counting = &tx->recorder->counting;

	if (walk->count < (walk->calls == walk->room ? MAX_PLANNED_WALK : counting->long_walk_room))
		return true;
	if (!transaction_needs_mask(tx))
		return false;

	size_t room = MAX(2 * (size_t)walk->count, FIRST_LONG_WALK);
	struct found_call *calls = walk->count < counting->long_walk_room
					   ? counting->long_walk
					   : kernel_allocate(room * sizeof *calls);

	if (!calls)
		return false;
	__builtin_memcpy(calls, walk->calls, walk->count * sizeof *calls);
	if (calls != counting->long_walk) {
		kernel_free(counting->long_walk, counting->long_walk_room * sizeof *calls);
		counting->long_walk = calls;
		counting->long_walk_room = room;
	}
	walk->calls = calls;
	return true;
}

/* The frame's size may vary by the arguments that it has pushed for the call. */
static bool find_call(struct transaction *tx, const struct walk *walk, struct found_call *call)
{
	struct cached_site *body = find(tx, KEY_BODY, (uintptr_t)walk->at.body);

	if (!body || !(walk->at.body->flags & CTRACE_BODY_COUNTABLE))
		return false;
	for (uintptr_t pushed = 0; pushed <= walk->at.slack && !tx->refused;
	     pushed += sizeof(uintptr_t)) {
		uintptr_t frame = walk->at.lowest_frame + pushed;
		const uintptr_t *slot = (const uintptr_t *)(frame - body->slot_distance);

		if ((walk->is_checked || pushed) && !stacks_can_read(tx, (uintptr_t)slot))
			return false;

		uintptr_t return_address = walk->return_address ? walk->return_address : *slot;

		*call = (struct found_call){ frame, site_of_frame(tx, body, frame, return_address),
					     return_address };
		if (call->site)
			return true;
	}
	return false;
}

bool walk_step(struct transaction *tx, struct walk *walk)
{
	struct found_call call;

	if (!find_call(tx, walk, &call) || !make_room(tx, walk) ||
	    (walk->count >= MAX_TAIL_CHAIN &&
	     walk->calls[walk->count - MAX_TAIL_CHAIN].frame == call.frame))
		return false;
	walk->calls[walk->count++] = call;
	walk->return_address = call.site->flags & SITE_TAIL_CALL ? call.return_address : 0;
	if (call.site->flags & SITE_TAIL_CALL)
		walk->at = (struct activation){ call.site->caller.body, call.frame, 0 };
	else if (call.site->kind & SITE_UNPROBED_CALLER)
		walk->has_left_probes = true;
	else
		walk->at = at_caller(call.site, call.frame);
	return true;
}
