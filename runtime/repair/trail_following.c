#include "runtime/repair/trail_following.h"

#include "runtime/calls/tail_calls.h"
#include "runtime/calls/trail.h"
#include "runtime/repair/arrival.h"
#include "runtime/repair/site_lookup.h"
#include "runtime/repair/stacks.h"

enum {
	WORD = sizeof(uintptr_t)
};

/* Where the probe is, as far as that tells which frames are gone. */
struct position {
	uintptr_t entered_frame; /* 0 unless a call of a function begins */
	uintptr_t return_address;
	uintptr_t dead_frame; /* any frame from here down, on the same stack, has been left */
};

static struct position position_of(const struct probe *probe)
{
	uintptr_t frame = probe->stack;

	if (probe->hook == CTRACE_HOOK_ENTER_POINT) {
		const struct ctrace_point *point = machine_descriptor(probe->address);

		frame = *(const uintptr_t *)probe->argument;
		if (point->place.flags & CTRACE_PLACE_INLINED)
			return (struct position){ .dead_frame = frame - WORD };
	} else if (probe->hook != CTRACE_HOOK_ENTER) {
		return (struct position){ .dead_frame = frame - WORD };
	}
	return (struct position){ frame, *machine_return_slot(frame, probe->argument), frame };
}

/* A jump leaves the trail behind, and the frames there may hold anything by now. */
static bool is_left(struct transaction *tx, const struct position *position, uintptr_t frame)
{
	return frame <= position->dead_frame &&
	       stacks_call_is_dead(tx, &(struct open_call){ .frame = frame }, position->dead_frame);
}

/* Whether an entry in a tail call's frame is the next call from the same place. */
static bool is_called_again(const struct transaction *tx, const struct probe *probe,
			    const struct cached_site *entry)
{
	const struct cached_site *site = sites_find(
		&tx->recorder->sites, (struct site_key){ probe->address, entry->key.origin });

	return tail_call_has_ended_before(entry, site);
}

/* No probe need have seen its end. So it counts as ended, unless it has led to this probe. */
static bool tail_call_goes_on(struct transaction *tx, const struct probe *probe,
			      const struct position *position, const struct cached_site *entry)
{
	uintptr_t frame = tx->trail.frame;

	if (shadow_top(tx)->frame == frame && shadow_top(tx)->tail)
		return true;
	if (position->entered_frame == frame)
		return position->return_address == entry->key.origin &&
		       !is_called_again(tx, probe, entry);
	if (probe->hook != CTRACE_HOOK_ENTER && probe->hook != CTRACE_HOOK_ENTER_POINT)
		return false;
	if (is_left(tx, position, frame))
		return false;
	/* The portable probe has no place that shows it, but its probes after calls are all on. */
	return !PROBE_IS_X86_64 ||
	       (stacks_can_read(tx, frame) && *(const uintptr_t *)frame == entry->key.origin);
}

static bool follows_call(const struct probe *probe)
{
	return probe->hook == CTRACE_HOOK_RETURNED || probe->hook == CTRACE_HOOK_LANDED ||
	       probe->hook == CTRACE_HOOK_CAUGHT || probe->hook == CTRACE_HOOK_NAMED;
}

/* Whether the trail's library call has run until this probe, or is running still. */
static bool library_call_has_gone_on(struct transaction *tx, const struct probe *probe,
				     const struct position *position)
{
	uintptr_t frame = tx->trail.frame;

	if (follows_call(probe))
		return probe->stack == frame + WORD;
	if (position->entered_frame == frame)
		return position->return_address == tx->trail.tail;
	return !is_left(tx, position, frame) && stacks_can_read(tx, frame) &&
	       *(const uintptr_t *)frame == tx->trail.tail;
}

/*
 * The plain build has a tail call there, so a sampling profiler charges the library to the caller.
 */
static bool has_only_forwarded(const struct probe *probe, const struct activation *at)
{
	return PROBE_IS_X86_64 &&
	       (probe->hook == CTRACE_HOOK_RETURN || probe->hook == CTRACE_HOOK_LEAVE) &&
	       at->lowest_frame == probe->stack && at->body->flags & CTRACE_BODY_FORWARDS;
}

uint32_t trail_follow(struct transaction *tx, const struct probe *probe, bool is_brief_sample)
{
	if (!tx->has_trail || tx->trail.place == PLACE_ON_SHADOW_STACK)
		return 0;
	/* An open call is returning, and its probe is on the way to the hook. */
	if (tx->trail.place >= MAX_COUNTERS && tx->trail.frame > tx->trail.highest_frame)
		return 0;

	const struct counter_memory *memory = tx->recorder->counting.table.memory;
	const struct cached_site *tail = tail_call_at(memory, tx->trail.place);
	struct position position = position_of(probe);
	uintptr_t frame = tx->trail.frame;
	struct walk walk;

	/* A handler's own tail calls have its return address too. */
	bool is_handler = position.entered_frame && !(tail && position.entered_frame == frame) &&
			  site_is_of_handler(tx, probe->address, position.return_address);

	if (PROBE_IS_X86_64 && is_handler)
		position.dead_frame = machine_interrupted_stack(position.entered_frame) - WORD;
	if (tail && !site_is_mapped(tail))
		return 0;
	/* The hook has noted this very tail call, and then found that a signal had opened the call.
	 */
	if (tail && frame > tx->trail.highest_frame &&
	    (probe->hook == CTRACE_HOOK_TAIL || probe->hook == CTRACE_HOOK_TAIL_INDIRECT))
		return 0;
	if (tail && tail_call_goes_on(tx, probe, &position, tail)) {
		walk_begin(&walk, at_frame(tail->callee.body, frame),
			   position.entered_frame != frame);
		walk.is_doubtful = is_handler;
		walk.return_address = tail->key.origin;
		if (!arrival_by_walk(tx, &walk))
			return 0;
		if (tail->tail.target)
			tx->recorder->tail_target = tail->tail.target;
		arrival_go_on_to(tx, tail->tail.point);
		tail_call_watch(tail);
		return walk.count;
	}

	uintptr_t place = tail ? tail->key.origin : tx->trail.place;

	if (trail_is_in_library(&tx->trail) && library_call_has_gone_on(tx, probe, &position)) {
		if (!walk_begin_at_place(tx, &walk, place, frame))
			return 0;
		walk.is_doubtful = is_handler;
		walk.return_address = tx->trail.tail;
		return arrival_by_walk(tx, &walk) ? walk.count : 0;
	}
	if (!walk_begin_at_place(tx, &walk,
				 trail_is_in_library(&tx->trail) ? tx->trail.tail : place, frame))
		return 0;
	if (is_brief_sample && has_only_forwarded(probe, &walk.at) &&
	    shadow_top(tx)->frame != probe->stack &&
	    !walk_begin_at_place(tx, &walk, *(const uintptr_t *)probe->stack, probe->stack))
		return 0;
	if (is_left(tx, &position, walk.at.lowest_frame + walk.at.slack))
		return 0;
	walk.is_doubtful = is_handler;
	return arrival_by_walk(tx, &walk) ? walk.count : 0;
}
