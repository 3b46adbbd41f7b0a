/*
 * The fast path handles nearly all probes: a known call from the innermost open call, and the
 * innermost call's return. Each function returns false to leave anything else to the slow path.
 *
 * The functions are compiled once for each variant, so that a plain recording pays for nothing
 * else.
 */
#ifndef CTRACE_FAST_PATH_H
#define CTRACE_FAST_PATH_H

#include <limits.h>

#include "runtime/calls/commit.h"
#include "runtime/calls/filter.h"
#include "runtime/calls/waiters.h"
#include "runtime/hooks/counting_path.h"
#include "runtime/store/caption_capture.h"
#include "runtime/sys/clock.h"
#include "runtime/sys/code.h"

#define INLINE static inline __attribute__((always_inline))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

enum variant {
	VARIANT_PLAIN,
	VARIANT_FILTERED,     /* also for LTTng, and a plain recording that it may join */
	VARIANT_COUNTING,     /* the timed calls of a process that counts others */
	VARIANT_INSTRUCTIONS, /* a plain recording of a process that counts instructions */
};

enum {
	MAX_EXITS_IN_A_WORD = 4,
	MAX_FAST_CAPTION_BYTES = 128
};

/* The innermost call, as of one position. */
struct stack_view {
	struct recorder *recorder;
	uint64_t position;
	struct open_call *top;
};

INLINE struct stack_view view_of(struct recorder *recorder)
{
	/* Acquire: everything that the commit depends on must be read after the position. */
	uint64_t position = __atomic_load_n(&recorder->position, __ATOMIC_ACQUIRE);

	return (struct stack_view){ recorder, position,
				    &recorder->shadow_stack[position_depth(position)] };
}

INLINE bool can_commit(enum variant variant, struct stack_view view)
{
	return position_bytes(view.position) < view.recorder->byte_limit &&
	       recorder_has_caught_up(view.recorder) &&
	       (variant == VARIANT_PLAIN || recorder_knows_of_sessions(view.recorder));
}

INLINE bool is_short(const struct recorder *recorder, uint64_t ticks)
{
	return ticks - recorder->streams[STREAM_MAIN].last_ticks < TRACE_SHORT_TIME_SPAN;
}

/* This follows the commit. A handler that sees the older time just writes a longer record. */
INLINE bool note_time(struct recorder *recorder, uint64_t ticks)
{
	recorder->streams[STREAM_MAIN].last_ticks = ticks;
	return true;
}

/* Writes a short record whose one field has `field_bytes`, in a commit of its own. */
INLINE bool record_number(struct stack_view *view, uint64_t ticks, enum trace_record_type type,
			  uint64_t number, unsigned field_bytes)
{
	enum {
		HEADER_BYTES = 3
	};
	unsigned bytes = HEADER_BYTES + field_bytes;
	uint64_t record =
		(uint16_t)(ticks << TRACE_FORM_BITS) | FORM_SHORT | type << 16 | number << 24;

	if (number >> field_bytes * CHAR_BIT ||
	    position_bytes(view->position) + bytes >= view->recorder->byte_limit ||
	    !commit_word(view->recorder, view->position, view->position + bytes, record))
		return false;
	view->position += bytes;
	return note_time(view->recorder, ticks);
}

/* Charges the instructions since the last probe to the innermost call. */
INLINE bool record_instructions(struct stack_view *view, uint64_t ticks)
{
	struct recorder *recorder = view->recorder;
	uint64_t count = instructions_take(&recorder->instructions);

	if (!count || !(recorder->streams[STREAM_MAIN].modes & MODE_INSTRUCTIONS) ||
	    record_number(view, ticks, RECORD_INSTRUCTIONS, count, sizeof(uint32_t)))
		return true;
	instructions_give_back(&recorder->instructions, count);
	return false;
}

/* Records the work of counting since the last record. */
INLINE bool record_work(struct stack_view *view, uint64_t ticks)
{
	struct counter_memory *memory = view->recorder->counting.active;

	if (!memory)
		return true;

	int64_t work = memory->trail.work;

	view->recorder->counting.latest_ticks = ticks;
	if (work > 0) {
		if (!record_number(view, ticks, RECORD_WORK, work, sizeof(uint16_t)))
			return false;
		machine_add(&memory->trail.work, -work);
		view->recorder->counting.recent.units += work;
	}
	/* The probe is the innermost open call's own, or its callee's. */
	*(volatile uintptr_t *)&memory->trail.place = PLACE_ON_SHADOW_STACK;
	return true;
}

/* What must come before the record of an entry or an exit. */
INLINE bool record_lead_in(enum variant variant, struct stack_view *view, uint64_t ticks)
{
	return is_short(view->recorder, ticks) &&
	       (variant != VARIANT_COUNTING || record_work(view, ticks)) &&
	       (variant != VARIANT_INSTRUCTIONS || record_instructions(view, ticks));
}

/* For a probe that opens and closes no call, but may be the last that the thread reaches. */
INLINE bool fast_instructions(struct recorder *recorder)
{
	struct stack_view view = view_of(recorder);

	return can_commit(VARIANT_INSTRUCTIONS, view) &&
	       record_lead_in(VARIANT_INSTRUCTIONS, &view, clock_cycles());
}

static __attribute__((noinline)) KEEPS_REGISTERS bool
open_with_caption(enum variant variant, struct recorder *recorder, uint64_t position,
		  const uintptr_t *frame, const struct cached_site *site, uint64_t flags,
		  const uint64_t *words)
{
	struct TRACE_PACKED {
		/*
		 * The entry, the caption's header and the low byte of its size. One store writes
		 * them, since the commit's load would stall on several.
		 */
		uint64_t head;
		uint8_t rest_of_size;
		uint8_t values[MAX_FAST_CAPTION_BYTES + sizeof(uint64_t)];
	} records;
	struct open_call call = { (uintptr_t)frame, site, *frame, NULL, flags, 0 };
	struct stack_view view = { recorder, position, NULL };
	/* Following pointers can take longer than the call, so readers must take that time out. */
	bool is_plain =
		site->has_plain_caption && site->function->caption_bytes <= MAX_FAST_CAPTION_BYTES;
	uint64_t began = is_plain ? 0 : clock_cycles();
	size_t value_bytes;

	records.rest_of_size = 0;
	if (is_plain) {
		value_bytes = caption_capture_plain(site->function, words, records.values);
	} else {
		struct surroundings surroundings = recorder_surroundings(recorder, site, words);

		value_bytes = caption_capture_quickly(site->function, words, &surroundings,
						      records.values, MAX_FAST_CAPTION_BYTES);
		if (!value_bytes)
			return false;
	}

	size_t bytes = sizeof records - sizeof records.values + value_bytes;
	uint64_t ticks = clock_cycles();
	uint64_t time = (uint16_t)(ticks << TRACE_FORM_BITS);

	records.head = site->fast_record | time | (time | FORM_SHORT) << 32 |
		       (uint64_t)RECORD_CAPTION << 48 | value_bytes << 56;
	return record_lead_in(variant, &view, ticks) &&
	       (is_plain ||
		record_number(&view, ticks, RECORD_SHORT_PAUSE, ticks - began, sizeof(uint16_t))) &&
	       position_bytes(view.position) + bytes < recorder->byte_limit &&
	       commit_all(recorder, view.position,
			  view.position + POSITION_ONE_LEVEL + POSITION_ONE_CALL + bytes, &records,
			  bytes, &recorder->shadow_stack[position_depth(position) + 1], &call, 1) &&
	       note_time(recorder, ticks);
}

/* `words` are the caption's, or NULL. */
INLINE bool open_call(enum variant variant, struct stack_view view, const uintptr_t *frame,
		      const struct cached_site *site, const uint64_t *words)
{
	uint64_t flags = variant != VARIANT_FILTERED
				 ? site->kind + (view.top->flags & CALL_LEVEL_BITS) + CALL_ONE_LEVEL
				 : call_flags_under(view.top, site, site->kind);

	if (UNLIKELY(!can_commit(variant, view) ||
		     position_depth(view.position) >= view.recorder->depth_limit))
		return false;
	if (variant == VARIANT_FILTERED && flags & CALL_HIDDEN)
		return commit_entry(view.recorder, view.position,
				    view.position + POSITION_ONE_LEVEL, 0, view.top, frame, site,
				    flags);
	if (UNLIKELY(!site->fast_record))
		return false;
	if (words)
		return open_with_caption(variant, view.recorder, view.position, frame, site, flags,
					 words);

	uint64_t ticks = clock_cycles();

	if (!record_lead_in(variant, &view, ticks) ||
	    !commit_entry(view.recorder, view.position, view.position + site->fast_advance,
			  site->fast_record | (uint16_t)(ticks << TRACE_FORM_BITS), view.top, frame,
			  site, flags))
		return false;
	if (variant == VARIANT_COUNTING && site->load)
		view.top[1].mark = load_mark(site->load, ticks);
	return note_time(view.recorder, ticks);
}

/* Whether a tail call's target is new to the chain that ends in `top`. */
INLINE bool lengthens_chain(const struct open_call *top, const struct cached_site *site)
{
	if (site->flags & SITE_CONTINUES_CALLER)
		return true;
	for (const struct open_call *call = top; call->frame == top->frame; call--)
		if (call->site->name == site->name)
			return false;
	return true;
}

/* Whether the innermost call's last callee came from this site in unprobed code too. */
INLINE bool repeats_callback(enum variant variant, struct stack_view view,
			     const struct cached_site *site, uintptr_t frame)
{
	const struct counter_memory *memory = view.recorder->counting.active;

	if ((site->kind & (SITE_UNPROBED_CALLER | SITE_SIGNAL_HANDLER)) != SITE_UNPROBED_CALLER ||
	    position_depth(view.position) >= view.recorder->depth_limit || view.top[1].site != site)
		return false;
	return (variant != VARIANT_COUNTING || !memory ||
		memory->trail.place == PLACE_ON_SHADOW_STACK) &&
	       stacks_may_call_back(view.recorder, view.top, frame);
}

INLINE bool enter_site(enum variant variant, struct stack_view view, const struct cached_site *site,
		       const uintptr_t *frame, const uint64_t *words)
{
	uintptr_t distance = view.top->frame - (uintptr_t)frame;

	if (UNLIKELY(distance - site->fast_distance > site->fast_slack))
		return repeats_callback(variant, view, site, (uintptr_t)frame) &&
		       open_call(variant, view, frame, site, words);
	/* A counted call may have taken the innermost one's frame, by a tail call. */
	if (variant == VARIANT_COUNTING && view.top->site->callee.body != site->caller.body)
		return false;
	return (distance || (is_tail_target(site, view.recorder->tail_target) &&
			     lengthens_chain(view.top, site))) &&
	       open_call(variant, view, frame, site, words);
}

INLINE const struct cached_site *site_by_shadow_stack(struct stack_view view, uintptr_t probe,
						      const uintptr_t *frame)
{
	uintptr_t origin = view.top->frame == (uintptr_t)frame ? (uintptr_t)view.top->tail : *frame;

	return sites_find(&view.recorder->sites, (struct site_key){ probe, origin });
}

INLINE bool fast_enter(enum variant variant, struct recorder *recorder, uintptr_t probe,
		       const uintptr_t *frame, const uint64_t *words)
{
	struct stack_view view = view_of(recorder);
	const struct cached_site *site = site_by_shadow_stack(view, probe, frame);

	return site && enter_site(variant, view, site, frame, words);
}

INLINE bool fast_enter_point(enum variant variant, struct recorder *recorder, uintptr_t probe,
			     const uint64_t *block)
{
	const struct ctrace_point *point = machine_descriptor(probe);
	const struct ctrace_function *function = ctrace_reach(&point->function);
	const uintptr_t *frame = (const uintptr_t *)block[0];
	const uint64_t *words = function->caption ? block + 1 : NULL;

	if (!(point->place.flags & CTRACE_PLACE_INLINED))
		return fast_enter(variant, recorder, probe, frame, words);

	struct stack_view view = view_of(recorder);
	const struct cached_site *site =
		sites_find(&recorder->sites, (struct site_key){ probe, 0 });

	return site && view.top->frame == (uintptr_t)frame &&
	       view.top->site->callee.body == site->callee.body && site->callee.body->function &&
	       !(site->flags & SITE_CONTINUES_CALLER) &&
	       open_call(variant, view, frame, site, words);
}

/* Closes the innermost call and, if `whole_frame`, all that share its frame. */
INLINE bool close_calls(enum variant variant, struct stack_view view, bool whole_frame)
{
	const struct open_call *call = view.top;
	uint64_t next = view.position;

	if (UNLIKELY(!can_commit(variant, view)))
		return false;
	do {
		bool has_record = variant != VARIANT_FILTERED || !(call->flags & CALL_HIDDEN);

		next += (has_record ? sizeof(uint16_t) : 0) - POSITION_ONE_LEVEL;
	} while (UNLIKELY((--call)->frame == view.top->frame) && whole_frame);

	uint64_t advance = next - view.position;
	uint32_t bytes = advance;

	/* Only the slow path restores the trail that a signal has interrupted. */
	if (variant == VARIANT_COUNTING && call[1].flags & SITE_SIGNAL_HANDLER)
		return false;

	if (variant == VARIANT_FILTERED && !bytes)
		return commit_word(view.recorder, view.position, next, 0);

	uint64_t ticks = clock_cycles();
	uint16_t record = ticks << TRACE_FORM_BITS | FORM_EXIT;

	if (bytes > MAX_EXITS_IN_A_WORD * sizeof record || !record_lead_in(variant, &view, ticks))
		return false;
	/* Before the commit, after which a signal handler may reuse these calls' places. */
	while (variant == VARIANT_COUNTING && call++ < view.top)
		call_note_end(call, ticks);
	return commit_word(view.recorder, view.position, view.position + advance,
			   record * 0x0001000100010001U) &&
	       note_time(view.recorder, ticks);
}

INLINE bool fast_leave(enum variant variant, struct recorder *recorder, uintptr_t frame)
{
	struct stack_view view = view_of(recorder);

	return view.top->frame == frame && close_calls(variant, view, true);
}

INLINE bool fast_leave_point(enum variant variant, struct recorder *recorder, uintptr_t probe,
			     uintptr_t frame)
{
	const struct ctrace_point *point = machine_descriptor(probe);
	struct stack_view view = view_of(recorder);

	return view.top->frame == frame &&
	       view.top->site->function == ctrace_reach(&point->function) &&
	       !(point->place.flags & CTRACE_PLACE_LANDS) && close_calls(variant, view, false);
}

INLINE bool fast_tail(struct recorder *recorder, uintptr_t probe, uintptr_t frame)
{
	struct stack_view view = view_of(recorder);

	return view.top->frame == frame && can_commit(VARIANT_PLAIN, view) &&
	       commit_tail(recorder, view.position, view.top, machine_descriptor(probe));
}

/* The probe has pushed the target. */
INLINE bool fast_tail_indirect(struct recorder *recorder, uintptr_t probe, uintptr_t stack)
{
	if (!fast_tail(recorder, probe, stack + sizeof(uintptr_t)))
		return false;
	recorder->tail_target = *(const uintptr_t *)stack;
	return true;
}

/* At a probe after a call that has ended in unprobed code. */
INLINE bool close_returned_calls(enum variant variant, struct stack_view view)
{
	waiters_end_call(view.recorder, view.top);
	return close_calls(variant, view, true);
}

INLINE bool fast_returned(struct recorder *recorder, uintptr_t stack)
{
	struct stack_view view = view_of(recorder);

	if (call_has_just_returned(view.top, stack) && close_returned_calls(VARIANT_FILTERED, view))
		view = view_of(recorder);
	return view.top->frame - stack < NEAR_CALLER_BYTES && recorder_has_caught_up(recorder);
}

#endif
