#include "converters/writers/calls/slices.h"

#include <stdlib.h>
#include <sys/param.h>

#include "common/base/array.h"
#include "converters/model/plain_records.h"
#include "converters/writers/calls/call_status.h"

static struct function deeper_calls = {
	.name = "[deeper calls]", .label = "[deeper calls]", .file = "", .groups = ""
};
static const struct site deeper_site = { UINT32_MAX, .file = "", .function = &deeper_calls };

void slices_run_out_of_memory(struct slices *slices)
{
	slices->out_of_memory = slices->writer.consumer.stop = true;
}

static bool add_thread(struct slices *slices, struct thread *thread)
{
	const struct lane *lane = lanes_add(&slices->lanes, thread);

	if (!lane || !array_make_room(&slices->threads, slices->thread_count, sizeof(void *)) ||
	    !(thread->data = calloc(1, sizeof(struct sliced_thread))))
		return false;
	sliced(thread)->lane = lane;
	slices->threads[slices->thread_count++] = sliced(thread);
	return true;
}

static void begin_thread(struct consumer *consumer, struct thread *thread)
{
	if (!thread->data && !add_thread((struct slices *)consumer, thread))
		slices_run_out_of_memory((struct slices *)consumer);
}

static uint64_t claim_time(struct slices *slices, const struct thread *thread, uint64_t time_ns)
{
	struct sliced_thread *state = sliced(thread);

	if (time_ns < state->free_ns)
		time_ns = state->free_ns;
	slices->first_ns = MIN(slices->first_ns, time_ns);
	slices->last_ns = MAX(slices->last_ns, time_ns);
	state->free_ns = time_ns + slices->output.spacing_ns;
	return time_ns;
}

/* Whatever is shown needs the slices around it. */
static inline void show_open_slices(struct slices *slices, const struct thread *thread)
{
	struct sliced_thread *state = sliced(thread);

	for (uint32_t i = 0; slices->output.begin && state->shown + i < state->depth; i++)
		slices->output.begin(slices, thread, state->held[i].site, state->held[i].time_ns);
	state->shown = state->depth;
}

static void hold_begin(struct slices *slices, struct sliced_thread *state, struct held_begin begin)
{
	uint32_t count = state->depth - state->shown;

	if (array_make_room(&state->held, count, sizeof begin))
		state->held[count] = begin;
	else
		slices_run_out_of_memory(slices);
}

static inline void enter(struct consumer *consumer, struct thread *thread, struct call *call)
{
	struct slices *slices = (struct slices *)consumer;

	if (slices->out_of_memory || call->depth > SLICES_FOLD_DEPTH)
		return;

	struct sliced_thread *state = sliced(thread);
	const struct site *site = call->depth < SLICES_FOLD_DEPTH ? call->site : &deeper_site;

	call->data.number = claim_time(slices, thread, call->begin_ns);
	if (call->flags & CALL_COUNTED) {
		if (slices->output.begin)
			hold_begin(slices, state, (struct held_begin){ site, call->data.number });
		state->depth++;
		return;
	}
	show_open_slices(slices, thread);
	if (slices->output.begin)
		slices->output.begin(slices, thread, site, call->data.number);
	state->shown = ++state->depth;
}

static void fold(struct slices *slices, struct kept_call *slice)
{
	uint64_t callees = sliced(slice->thread)->folded_calls;

	snprintf(slices->buffers.caption, sizeof slices->buffers.caption, "%s and %s call%s in it",
		 slice->site->function->label, units_count(callees).text, callees == 1 ? "" : "s");
	slice->site = &deeper_site;
	slice->caption = slices->buffers.caption;
	slice->flags |= CALL_CAPTIONED;
}

static void take_slice(struct slices *slices, const struct thread *thread, const struct call *call,
		       uint64_t duration_ns)
{
	struct kept_call slice = kept_call_borrow(thread, call, &slices->buffers);

	slice.begin_ns = call->data.number;
	slice.duration_ns = duration_ns;
	if (call->depth == SLICES_FOLD_DEPTH)
		fold(slices, &slice);
	if (!slices->longest.limit)
		slices->output.slice(slices, &slice);
	else if ((slice.flags && !kept_call_detach(&slice)) ||
		 !longest_calls_add(&slices->longest, &slice))
		slices_run_out_of_memory(slices);
}

__attribute__((always_inline)) static inline void leave(struct consumer *consumer,
							struct thread *thread, struct call *call)
{
	struct slices *slices = (struct slices *)consumer;
	struct sliced_thread *state = sliced(thread);

	if (slices->out_of_memory)
		return;
	if (call->depth > SLICES_FOLD_DEPTH) {
		state->folded_calls += !call_is_brief_piece(call);
		return;
	}
	/* Such a piece is shown only around something else. */
	if (call_is_brief_piece(call) && state->shown < state->depth && !state->folded_calls) {
		state->depth--;
		return;
	}
	show_open_slices(slices, thread);
	state->shown = --state->depth;

	uint64_t duration_ns = claim_time(slices, thread, call->end_ns) - call->data.number;

	slices->calls++;
	if (duration_ns >= slices->longest.least_ns)
		take_slice(slices, thread, call, duration_ns);
	if (call->depth == SLICES_FOLD_DEPTH) {
		slices->folded_calls += state->folded_calls + 1;
		state->folded_calls = 0;
	}
}

static void take_plain(struct consumer *consumer, struct plain_records *records)
{
	plain_records_take(records, consumer, enter, leave);
}

static void charge(struct consumer *consumer, struct thread *thread, enum measure measure,
		   int64_t amount, uint64_t time_ns)
{
	struct slices *slices = (struct slices *)consumer;

	if (!slices->out_of_memory &&
	    !heap_counter_charge(&slices->heap, thread, measure, amount, time_ns))
		slices_run_out_of_memory(slices);
}

/* Events count against the same limit as calls. */
static bool has_room_for_event(struct slices *slices)
{
	return !slices->longest.limit || slices->instants++ < slices->longest.limit;
}

uint64_t slices_place_event(struct slices *slices, const struct thread *thread, uint64_t time_ns)
{
	show_open_slices(slices, thread);
	return claim_time(slices, thread, time_ns);
}

/* All pauses are shown. */
static void take_instant(struct consumer *consumer, struct thread *thread,
			 const struct instant *instant)
{
	struct slices *slices = (struct slices *)consumer;
	struct instant placed = *instant;

	if (slices->out_of_memory || (!instant->pause_ns && !has_room_for_event(slices)))
		return;
	placed.time_ns = slices_place_event(slices, thread, instant->time_ns);
	slices->output.instant(slices, thread, &placed);
}

static void take_extension(struct consumer *consumer, struct thread *thread,
			   const struct extension *given)
{
	struct slices *slices = (struct slices *)consumer;
	struct event *event = &slices->event;
	char *text = slices->buffers.caption;

	if (given->kind != EXTENSION_COUNTER && given->kind != EXTENSION_FLOW) {
		if (extension_describe(given->kind, given->bytes, given->size, text))
			take_instant(consumer, thread,
				     &(struct instant){ text, .time_ns = given->time_ns });
		return;
	}
	if (slices->out_of_memory || !event_read(given->kind, given->bytes, given->size, event) ||
	    (given->kind == EXTENSION_COUNTER && !event->is_finite) || !has_room_for_event(slices))
		return;

	uint64_t time_ns = slices_place_event(slices, thread, given->time_ns);

	if (given->kind == EXTENSION_COUNTER)
		slices->output.counter(slices, thread, time_ns, event);
	else
		slices->output.flow_step(slices, thread, time_ns, event);
}

void slices_init(struct slices *slices, const struct slice_output *output, uint64_t max_calls)
{
	slices->writer.consumer = (struct consumer){ .begin_thread = begin_thread,
						     .enter = enter,
						     .leave = leave,
						     .instant = take_instant,
						     .pause = take_instant,
						     .extension = take_extension,
						     .charge = charge,
						     .take_plain = take_plain };
	slices->output = *output;
	slices->first_ns = UINT64_MAX;
	slices->longest.limit = max_calls;
}

static void tell_what_is_missing(struct slices *slices, struct run *run)
{
	const struct longest_calls *longest = &slices->longest;
	const char **notice = slices->notices;

	if (!run->complete)
		*notice++ = "incomplete trace";
	if (run->filter_note)
		*notice++ = run->filter_note;
	if (run->counted_calls)
		*notice++ = "timed calls only";
	call_status_warn_of_counted(run);
	if (slices_left_out(slices)) {
		*notice++ = "longest calls only";
		run_warn(run,
			 "the timeline has the longest %s of %s calls; those left out took at most "
			 "%s each (--max-calls 0 or --format=perfetto keeps all; --range and "
			 "--inside narrow it down)",
			 units_count(longest->count).text, units_count(slices->calls).text,
			 units_duration(longest->least_ns - 1).text);
	}
	if (slices->instants > longest->limit) {
		*notice++ = "first events only";
		run_warn(run,
			 "the timeline has the first %s of %s other events (--max-calls 0 keeps "
			 "all)",
			 units_count(longest->limit).text, units_count(slices->instants).text);
	}
	if (slices->folded_calls) {
		*notice = "deep calls folded";
		run_warn(run,
			 "calls more than %d deep are folded into %s: %s in all (--inside and "
			 "--hide remove levels)",
			 SLICES_FOLD_DEPTH, deeper_calls.name,
			 units_count(slices->folded_calls).text);
	}
}

void slices_finish(struct slices *slices, struct run *run)
{
	struct longest_calls *longest = &slices->longest;

	slices->first_ns = MIN(slices->first_ns, slices->last_ns);
	longest_calls_trim(longest);
	for (size_t i = 0; i < longest->count && !slices->writer.consumer.stop; i++)
		slices->output.slice(slices, &longest->calls[i]);
	if (slices->writer.consumer.stop)
		return;
	heap_counter_finish(&slices->heap);
	for (size_t i = 0; i < slices->heap.count; i++) {
		const struct heap_change *size = &slices->heap.changes[i];

		slices->output.heap_size(slices, size->thread, size->time_ns, size->bytes);
	}
	tell_what_is_missing(slices, run);
}

void slices_clear(struct slices *slices)
{
	for (size_t i = 0; i < slices->thread_count; i++) {
		free(slices->threads[i]->held);
		free(slices->threads[i]);
	}
	free(slices->threads);
	longest_calls_clear(&slices->longest);
	free(slices->heap.changes);
	lanes_clear(&slices->lanes);
}
