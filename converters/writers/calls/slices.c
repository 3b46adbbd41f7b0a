#include "converters/writers/calls/slices.h"

#include <stdlib.h>

#include "converters/model/plain_records.h"
#include "converters/writers/calls/call_status.h"

void slices_run_out_of_memory(struct slices *slices)
{
	slices->out_of_memory = slices->writer.consumer.stop = true;
}

static void begin_thread(struct consumer *consumer, struct thread *thread)
{
	struct slices *slices = (struct slices *)consumer;

	if (!thread->data && !(thread->data = lanes_add(&slices->lanes, thread)))
		slices_run_out_of_memory(slices);
}

/* The first nanosecond from `time_ns` on that comes after all the thread's events so far. */
static uint64_t claim_time(const struct thread *thread, uint64_t time_ns)
{
	struct lane *lane = lane_of(thread);

	if (time_ns < lane->free_ns)
		time_ns = lane->free_ns;
	lane->free_ns = time_ns + 1;
	return time_ns;
}

static inline void enter(struct consumer *consumer, struct thread *thread, struct call *call)
{
	if (!((struct slices *)consumer)->out_of_memory)
		call->data.number = claim_time(thread, call->begin_ns);
}

static void take_slice(struct slices *slices, const struct thread *thread, const struct call *call,
		       uint64_t duration_ns)
{
	struct kept_call slice = kept_call_borrow(thread, call, &slices->buffers);

	slice.begin_ns = call->data.number;
	slice.duration_ns = duration_ns;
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

	if (slices->out_of_memory)
		return;
	/* Such a piece is shown only around something else. */
	if (call_is_brief_piece(call) && lane_of(thread)->shown_ns <= call->data.number)
		return;

	uint64_t duration_ns = claim_time(thread, call->end_ns) - call->data.number;

	lane_of(thread)->shown_ns = lane_of(thread)->free_ns;
	slices->calls++;
	if (duration_ns >= slices->longest.least_ns)
		take_slice(slices, thread, call, duration_ns);
}

static void take_plain(struct consumer *consumer, struct plain_records *records)
{
	plain_records_take(records, consumer, enter, leave);
}

static void charge(struct consumer *consumer, struct thread *thread, enum measure measure,
		   int64_t amount, uint64_t time_ns)
{
	struct slices *slices = (struct slices *)consumer;

	/* The heap's size cannot be told from the kept calls. */
	if (measure == MEASURE_NET && !(thread->process->mode & MODE_KEEPS) &&
	    !slices->out_of_memory &&
	    !heap_counter_add(&slices->heap, &(struct heap_change){ thread, time_ns, amount }))
		slices_run_out_of_memory(slices);
}

/* Events count against the same limit as calls. */
static bool has_room_for_event(struct slices *slices)
{
	return !slices->longest.limit || slices->instants++ < slices->longest.limit;
}

static uint64_t place_event(const struct thread *thread, uint64_t time_ns)
{
	time_ns = claim_time(thread, time_ns);
	lane_of(thread)->shown_ns = lane_of(thread)->free_ns;
	return time_ns;
}

/* All pauses are shown. */
static void take_instant(struct consumer *consumer, struct thread *thread,
			 const struct instant *instant)
{
	struct slices *slices = (struct slices *)consumer;
	struct instant placed = *instant;

	if (slices->out_of_memory || (!instant->pause_ns && !has_room_for_event(slices)))
		return;
	placed.time_ns = place_event(thread, instant->time_ns);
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
	    !has_room_for_event(slices))
		return;

	uint64_t time_ns = place_event(thread, given->time_ns);

	if (given->kind == EXTENSION_COUNTER)
		slices->output.counter(slices, thread, time_ns, event);
	else if (!flows_add(&slices->flows, thread, place_event(thread, time_ns), event))
		slices_run_out_of_memory(slices);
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
	slices->longest.limit = max_calls;
}

void slices_finish(struct slices *slices, struct run *run)
{
	struct longest_calls *longest = &slices->longest;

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
	flows_finish(&slices->flows);
	for (size_t i = 0; i < slices->flows.count; i++)
		slices->output.flow_step(slices, &slices->flows.steps[i]);
	call_status_warn_of_counted(run);
	if (slices_left_out(slices))
		run_warn(run,
			 "the timeline has the longest %s of %s calls; those left out took at most "
			 "%s each (--max-calls 0 keeps all; --range and --inside narrow it down)",
			 units_count(longest->count).text, units_count(slices->calls).text,
			 units_duration(longest->least_ns - 1).text);
	if (slices->instants > longest->limit)
		run_warn(run,
			 "the timeline has the first %s of %s other events (--max-calls 0 keeps "
			 "all)",
			 units_count(longest->limit).text, units_count(slices->instants).text);
}

void slices_clear(struct slices *slices)
{
	longest_calls_clear(&slices->longest);
	free(slices->heap.changes);
	free(slices->flows.steps);
	lanes_clear(&slices->lanes);
}
