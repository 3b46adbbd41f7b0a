#include "converters/babeltrace/unpacker.h"

#include "converters/babeltrace/compact.h"
#include "converters/babeltrace/named_events.h"
#include "converters/readers/lttng/input.h"
#include "converters/readers/lttng/packed.h"

/* How long events are held back. Babeltrace and the decoder round ticks differently. */
#define COMPACT_DELAY_NS 10000LL
/*
 * The same for packed events. It allows for a sender that has not been heard from yet, and for a
 * thread that is preempted between reading the clock and writing its record.
 */
#define PACKED_DELAY_NS 250000000LL
/* A sender that has said nothing for so long is gone. */
#define SILENCE_NS 5000000000LL

enum {
	MAX_PENDING = 1 << 20
};

/* Something that waits for its turn: a message, a chunk or a named event. */
struct pending {
	int64_t unix_ns;
	uint64_t arrival;
	const bt_message *message;
	struct chunk *chunk;
	const struct thread *thread; /* of the event */
	struct named_event event;
};

struct unpacker {
	struct consumer consumer;
	struct run *run;
	struct compact *compact;
	struct packed *packed; /* both NULL once all has been decoded */
	struct named_events *events;
	GSequence *pending;
	GQueue out;
	uint64_t arrivals;
	guint waiting;
	guint chunks;
	uint32_t warnings_sent;
	int64_t delay_ns;
	int64_t upstream_ns;
	int64_t due_ns;
	int64_t sent_ns;
	bool streams_ended;
};

struct unpacked_thread {
	uint64_t serial;
	uint64_t innermost;
	uint32_t mode; /* as last introduced */
};

static int compare_pending(const void *left, const void *right, void *unused)
{
	const struct pending *a = left, *b = right;

	(void)unused;
	if (a->unix_ns != b->unix_ns)
		return a->unix_ns < b->unix_ns ? -1 : 1;
	return a->arrival < b->arrival ? -1 : 1;
}

static struct pending *hold(struct unpacker *unpacker, struct pending pending)
{
	/* A chunk's events come before the next chunk, even at the same time. */
	pending.arrival = unpacker->arrivals++ | (pending.chunk ? 1ULL << 63 : 0);
	unpacker->waiting++;
	return g_sequence_get(g_sequence_insert_sorted(
		unpacker->pending, g_memdup2(&pending, sizeof pending), compare_pending, NULL));
}

static void hold_event(struct consumer *self, const struct thread *thread, struct named_event event)
{
	named_event_keep(&event);
	hold((struct unpacker *)self, (struct pending){ .unix_ns = (int64_t)event.time_ns,
							.thread = thread,
							.event = event });
}

/* Sends the event `thread` before a thread's first event, and again when its mode changes. */
static struct unpacked_thread *introduce(struct consumer *self, struct thread *thread,
					 uint64_t unix_ns)
{
	struct unpacked_thread *state = thread->data;

	if (!state || state->mode != thread->process->mode)
		hold_event(self, thread, (struct named_event){ NAMED_THREAD, .time_ns = unix_ns });
	if (!state)
		thread->data = state = g_new0(struct unpacked_thread, 1);
	state->mode = thread->process->mode;
	return state;
}

static void charge(struct consumer *self, struct thread *thread, enum measure measure,
		   int64_t amount, uint64_t unix_ns)
{
	for (enum named_kind kind = 0; kind < NAMED_KINDS; kind++)
		if (named_layouts[kind].fields == FIELDS_AMOUNT &&
		    named_layouts[kind].measure == measure)
			hold_event(self, thread,
				   (struct named_event){
					   kind,
					   .serial = introduce(self, thread, unix_ns)->innermost,
					   .time_ns = unix_ns, .block.bytes = amount });
}

static void extension(struct consumer *self, struct thread *thread, const struct extension *given)
{
	hold_event(
		self, thread,
		(struct named_event){ NAMED_EXTENSION,
				      .serial = introduce(self, thread, given->time_ns)->innermost,
				      .time_ns = given->time_ns, .extension = *given });
}

/* The event `entry` has had only a text, so the whole caption is sent, whatever the cause. */
static void recaption(struct consumer *self, struct thread *thread, struct call *call,
		      const struct extension *cause)
{
	if (call->flags & CALL_CAPTIONED && call->caption->form == CAPTION_OF_EXTENSION &&
	    call->caption->size <= UINT16_MAX)
		extension(self, thread,
			  &(struct extension){ EXTENSION_CAPTION, call->caption->size, cause->depth,
					       cause->time_ns, call->caption->bytes });
}

/*
 * A thread's end may be known only long after its last call, so its play takes the present time.
 * The event waits in `pending` until the play is over, and gets its self time when the call ends.
 */
static void enter_played(struct unpacker *unpacker, struct thread *thread, struct call *call)
{
	int64_t unix_ns = MAX((int64_t)call->begin_ns, unpacker->sent_ns);
	struct named_event event = { NAMED_COUNTED, .depth = call->depth, .site = call->site,
				     .counted = { call->count, .samples = call->samples } };

	introduce(&unpacker->consumer, thread, unix_ns);
	call->data.pointer =
		hold(unpacker, (struct pending){ unix_ns, .thread = thread, .event = event });
}

static enum named_kind opening_kind(const struct call *call)
{
	if (call->flags & CALL_COUNTED)
		return NAMED_PIECE;
	return call->flags & CALL_RESUMED ? NAMED_RESUME : NAMED_ENTRY;
}

static void enter(struct consumer *self, struct thread *thread, struct call *call)
{
	if (call->flags & CALL_ESTIMATED) {
		enter_played((struct unpacker *)self, thread, call);
		return;
	}
	struct unpacked_thread *state = introduce(self, thread, call->begin_ns);
	char caption[CAPTION_TEXT_BYTES];

	call->data.number = state->innermost = ++state->serial;
	hold_event(self, thread,
		   (struct named_event){
			   opening_kind(call), .depth = call->depth,
			   .flags = call->flags & CALL_REENTRY, .serial = call->data.number,
			   .caller = call->depth ? call_parent(call)->data.number : 0,
			   .time_ns = call->begin_ns, .program_ns = call->corrected_begin_ns,
			   .site = call->site, .text = call_caption(call, caption) });
}

static void leave(struct consumer *self, struct thread *thread, struct call *call)
{
	struct unpacked_thread *state = thread->data;

	if (call->flags & CALL_ESTIMATED) {
		((struct pending *)call->data.pointer)->event.counted.self_ns = call->self_ns;
		return;
	}
	state->innermost = call->depth ? call_parent(call)->data.number : 0;
	if (call->flags & CALL_UNFINISHED)
		return;
	hold_event(self, thread,
		   (struct named_event){ call->flags & CALL_SUSPENDED ? NAMED_SUSPEND : NAMED_EXIT,
					 .depth = call->depth, .flags = call->flags & CALL_INFERRED,
					 .serial = call->data.number, .time_ns = call->end_ns,
					 .program_ns = call->corrected_begin_ns + call->total_ns,
					 .site = call->site });
}

struct unpacker *unpacker_new(bt_self_message_iterator *iterator)
{
	struct run *run = run_new();
	struct trace *trace = run ? run_add_trace(run, "the trace") : NULL;

	if (!trace)
		g_error("out of memory");
	struct unpacker *unpacker = g_new0(struct unpacker, 1);

	trace->has_origin = true; /* of 0, so that calls' times are Unix times */
	unpacker->consumer = (struct consumer){ .enter = enter,
						.leave = leave,
						.recaption = recaption,
						.charge = charge,
						.extension = extension,
						.takes_sums = true };
	unpacker->run = run;
	unpacker->compact = compact_new(run, trace, &unpacker->consumer);
	unpacker->packed = packed_new(run, trace, &unpacker->consumer);
	unpacker->events = named_events_new(iterator);
	unpacker->pending = g_sequence_new(NULL);
	return unpacker;
}

/* Returns whether the event is used up. */
static bool take_packed(struct unpacker *unpacker, const bt_event *event)
{
	const char *name = bt_event_class_get_name(bt_event_borrow_class_const(event));
	const bt_field *fields = bt_event_borrow_payload_field_const(event);
	struct chunk *chunk = NULL;

	if (name && g_str_has_prefix(name, PACKED_PROVIDER))
		packed_follow_clock(unpacker->packed, event);
	if (g_strcmp0(name, PACKED_PROVIDER "records") == 0)
		chunk = packed_records(unpacker->packed, fields);
	else if (g_strcmp0(name, PACKED_PROVIDER "progress") == 0)
		packed_progress(unpacker->packed, fields, unpacker->upstream_ns);
	else if (g_strcmp0(name, PACKED_PROVIDER "status") == 0)
		packed_status(unpacker->packed, fields);
	else if (g_strcmp0(name, PACKED_PROVIDER "switches") != 0)
		return false;
	/* A chunk waits undecoded, because its events would take far more memory. */
	if (chunk) {
		hold(unpacker,
		     (struct pending){ .unix_ns = chunk->header.begin_ns, .chunk = chunk });
		unpacker->chunks++;
	}
	return true;
}

void unpacker_put(struct unpacker *unpacker, const bt_message *message)
{
	bt_message_type type = bt_message_get_type(message);
	int64_t unix_ns;

	/* A caption has its entry's time. */
	if (message_time(message, &unix_ns) && unix_ns > unpacker->upstream_ns) {
		compact_flush(unpacker->compact);
		unpacker->upstream_ns = unix_ns;
	}
	if (compact_take(unpacker->compact, message)) {
		unpacker->delay_ns = MAX(unpacker->delay_ns, COMPACT_DELAY_NS);
		bt_message_put_ref(message);
	} else if (type == BT_MESSAGE_TYPE_EVENT &&
		   take_packed(unpacker, bt_message_event_borrow_event_const(message))) {
		unpacker->delay_ns = PACKED_DELAY_NS;
		bt_message_put_ref(message);
	} else {
		if (type == BT_MESSAGE_TYPE_EVENT)
			field_wipe_stale_texts(bt_event_borrow_payload_field_const(
				bt_message_event_borrow_event_const(message)));
		if (type == BT_MESSAGE_TYPE_STREAM_BEGINNING &&
		    stream_has_events(message_stream(message), PACKED_PROVIDER))
			unpacker->delay_ns = PACKED_DELAY_NS;
		hold(unpacker,
		     (struct pending){ .unix_ns = unpacker->upstream_ns, .message = message });
	}
	int64_t complete_ns =
		packed_complete_until(unpacker->packed, unpacker->upstream_ns - SILENCE_NS);

	unpacker->due_ns = MIN(unpacker->upstream_ns, complete_ns) - unpacker->delay_ns;
}

void unpacker_end(struct unpacker *unpacker)
{
	unpacker->due_ns = INT64_MAX;
	if (unpacker->compact)
		compact_finish(g_steal_pointer(&unpacker->compact));
}

static struct pending *take_first(struct unpacker *unpacker, int64_t due_ns)
{
	GSequenceIter *first = g_sequence_get_begin_iter(unpacker->pending);
	struct pending *pending = unpacker->waiting ? g_sequence_get(first) : NULL;

	if (!pending || (pending->unix_ns > due_ns && unpacker->waiting < MAX_PENDING))
		return NULL;
	g_sequence_remove(first);
	unpacker->waiting--;
	unpacker->chunks -= pending->chunk != NULL;
	return pending;
}

static void release(struct unpacker *unpacker, struct pending *pending)
{
	if (pending->chunk) {
		packed_decode(unpacker->packed, pending->chunk);
		return;
	}
	if (!pending->message && pending->unix_ns < unpacker->sent_ns)
		run_warn(unpacker->run,
			 "some calls arrived too late to be put in order, and show a later time");
	unpacker->sent_ns = MAX(unpacker->sent_ns, pending->unix_ns);
	pending->event.time_ns = unpacker->sent_ns;
	if (pending->message)
		g_queue_push_tail(&unpacker->out, (void *)pending->message);
	else
		named_events_add(unpacker->events, pending->thread, &pending->event,
				 &unpacker->out);
	named_event_release(&pending->event);
}

/* Returns false if there is nothing to do until more has come. */
static bool make_progress(struct unpacker *unpacker)
{
	const struct run *run = unpacker->run;
	bool has_ended = !unpacker->compact;

	if (has_ended && unpacker->packed && !unpacker->chunks)
		packed_finish(g_steal_pointer(&unpacker->packed));
	if (unpacker->warnings_sent < run->warning_count && (unpacker->sent_ns || has_ended)) {
		struct named_event warning = { .kind = NAMED_WARNING,
					       .time_ns = unpacker->sent_ns,
					       .calls_missing = !run->complete,
					       .text = run->warnings[unpacker->warnings_sent++] };

		named_events_add(unpacker->events, NULL, &warning, &unpacker->out);
		return true;
	}
	g_autofree struct pending *pending = take_first(unpacker, unpacker->due_ns);

	if (pending) {
		release(unpacker, pending);
		return true;
	}
	if (!has_ended || unpacker->streams_ended)
		return false;
	named_events_end(unpacker->events, unpacker->sent_ns, &unpacker->out);
	return unpacker->streams_ended = true;
}

const bt_message *unpacker_get(struct unpacker *unpacker)
{
	while (!unpacker->out.length && make_progress(unpacker))
		continue;
	return g_queue_pop_head(&unpacker->out);
}

void unpacker_free(struct unpacker *unpacker)
{
	unpacker_end(unpacker);
	if (unpacker->packed)
		packed_finish(unpacker->packed);
	for (struct pending *pending; (pending = take_first(unpacker, INT64_MAX));
	     g_free(pending)) {
		if (pending->chunk)
			chunk_free(pending->chunk);
		bt_message_put_ref(pending->message);
		named_event_release(&pending->event);
	}
	while (unpacker->out.length)
		bt_message_put_ref(g_queue_pop_head(&unpacker->out));
	for (uint32_t i = 0; i < unpacker->run->thread_count; i++)
		g_free(unpacker->run->threads[i]->data);
	g_sequence_free(unpacker->pending);
	named_events_free(unpacker->events);
	run_free(unpacker->run);
	g_free(unpacker);
}
