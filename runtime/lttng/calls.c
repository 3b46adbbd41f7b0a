#include "runtime/lttng/calls.h"

#include <sys/prctl.h>

#include "common/events/events.h"
#include "runtime/lttng/app.h"
#include "runtime/lttng/counts.h"
#include "runtime/lttng/delivery.h"
#include "runtime/lttng/dropped_calls.h"
#include "runtime/sys/kernel.h"

enum {
	RESTATE_NS = 100000000,
	RESTATE_NS_PER_CALL = 20000, /* keeps a deep stack's share of the time small */
	THOUSANDTHS = 1000,
};

static void begin_event(struct sender *sender, uint64_t ticks, struct call_event *event)
{
	uint64_t probe_ticks = sender->queue->probe_ticks;

	event->pid = sender->pid;
	event->tid = sender->tid;
	event->program_ns = sender_program_ns(sender, ticks);
	event->late_ns = sender_ns(sender, probe_ticks - MIN(ticks, probe_ticks));
	event->work_ns = 0;
	event->caption = "";
	event->folded = event->inferred = false;
	event->reads = (struct field_reads){ 0 };
	sender->events++;
}

static void take_work(struct sender *sender, struct call_event *event)
{
	if (!sender->unsent_work)
		return;
	event->work_ns = sender_ns(sender, sender->unsent_work) / THOUSANDTHS + 1;
	sender->unsent_work = 0;
}

static void describe(const struct sender *sender, const struct sent_call *call,
		     struct call_event *event)
{
	const struct sent_site *site = defined_site(&sender->definitions, call->site);

	definitions_name(&sender->definitions, site->function, &event->callee);
	event->call_file = defined_text(&sender->definitions, site->file);
	event->call_line = site->line;
	event->frame = call->frame;
	event->call = call->serial;
	event->caller = call[-1].serial;
	event->depth = call->nesting - 1;
}

/* `first_call` is 0 if the event only reports a new name. */
static void send_thread(uint32_t pid, uint32_t tid, uint32_t modes, uint64_t first_call,
			const char *name)
{
	struct thread_event event = {
		.pid = pid,
		.tid = tid,
		.parent_pid = (uint32_t)kernel_call(SYS_getppid),
		.image = app.image,
		.modes = modes,
		.first_call = first_call,
		.thread_name = name,
		.program = app.program,
		.command_line = app.command_line,
		.options = app.options,
	};

	lttng_ust_tracepoint(ctrace, thread, &event);
}

void calls_send_name(uint32_t pid, uint32_t tid, const char *name)
{
	send_thread(pid, tid, senders_first() ? senders_first()->modes : 0, 0, name);
}

static bool should_restate(const struct sender *sender, uint64_t ticks)
{
	uint64_t entries = sender->serial - sender->restated_serial;

	return sender->seen_epoch != app.session_epoch ||
	       sender_ns(sender, ticks - MIN(sender->restated_ticks, ticks)) >
		       RESTATE_NS + (uint64_t)RESTATE_NS_PER_CALL * sender->calls.count ||
	       (entries >= RESTATE_ENTRIES && entries >= 8ULL * sender->calls.count);
}

static void restate(struct sender *sender, uint64_t ticks)
{
	const struct sent_call *calls = sender->calls.items;
	/* A frozen session must not hold the program up for each call. */
	uint64_t deadline_ns = monotonic_ns() + EVENT_TIMEOUT_MS * 1000000ULL;
	char name[16] = "";
	struct call_event event;

	if (sender->restated_serial)
		counts_send_own(sender);
	sender->seen_epoch = app.session_epoch;
	sender->restated_serial = sender->serial;
	sender->restated_ticks = ticks;
	if (delivery_has_stalled() || app.has_shut_down)
		return;
	kernel_call(SYS_prctl, PR_GET_NAME, name);
	send_thread(sender->pid, sender->tid, sender->modes, sender->first_serial, name);
	begin_event(sender, ticks, &event);
	for (size_t i = 1; i < sender->calls.count; i++) {
		if (calls[i].site != UNSENT_CALL) {
			describe(sender, &calls[i], &event);
			lttng_ust_tracepoint(ctrace, function_open, &event);
		}
		if (app.shm && monotonic_ns() > deadline_ns)
			break;
	}
}

void calls_catch_up(struct sender *sender, uint64_t ticks)
{
	if (ticks >= sender->round_end_ticks || sender->seen_epoch != app.session_epoch) {
		sender->round++;
		sender->round_end_ticks =
			ticks + ((uint64_t)DROPPED_ROUND_NS << 32) / sender->ns_per_tick;
		sender->queue->has_dropped = false;
	}
	if (should_restate(sender, ticks))
		restate(sender, ticks);
}

static bool was_dropped(const struct call_event *event)
{
	return event->reads.of_unwritten && event->reads.of_written == event->reads.of_unwritten;
}

static void send_extension(struct sender *sender, uint16_t kind, const uint8_t *bytes,
			   uint16_t size)
{
	bool is_known = extension_describe(kind, bytes, size, sender->text);
	struct extension_event event = { sender->pid,
					 sender->tid,
					 kind,
					 size,
					 bytes,
					 sender_innermost(sender)->serial,
					 is_known ? sender->text : "" };

	DELIVER(sender->tid, 0, extension, &event);
}

/* An entry has only the caption's text, which a reader cannot put the result into. */
static void send_values(struct sender *sender, const char *pattern, const struct record *caption)
{
	struct trace_caption *fields = (struct trace_caption *)sender->values;
	size_t size = sizeof *fields + caption->size + strlen(pattern) + 1;

	if (size > sizeof sender->values)
		return;
	*fields = (struct trace_caption){ .value_bytes = caption->size };
	memcpy(fields->values, caption->bytes, caption->size);
	memcpy(fields->values + caption->size, pattern, strlen(pattern) + 1);
	send_extension(sender, EXTENSION_CAPTION, sender->values, size);
}

static void send_opening(struct sender *sender, const struct record *record,
			 const struct record *caption)
{
	const struct sent_call *call = sender_innermost(sender);
	struct sent_site *site = defined_site(&sender->definitions, call->site);
	const struct sent_function *function =
		defined_function(&sender->definitions, site->function);
	const char *pattern = defined_text(&sender->definitions, function->pattern);
	bool is_plain =
		record->type != RECORD_REENTRY && !function->has_caption && !site->continues_caller;
	struct call_event event;

	begin_event(sender, record->ticks, &event);
	take_work(sender, &event);
	describe(sender, call, &event);
	event.folded = record->type == RECORD_REENTRY;
	if (caption || (function->has_caption && !function->has_values)) {
		caption_format(pattern, caption ? caption->bytes : NULL,
			       caption ? caption->size : 0, sender->text, sizeof sender->text);
		event.caption = sender->text;
	}
	if (record->type == RECORD_RESUME) {
		DELIVER(sender->tid, 0, function_resume, &event);
	} else if (record->type == RECORD_COUNTED_CALL) {
		DELIVER(sender->tid, 0, function_piece, &event);
	} else if (!is_plain || !is_dropped(sender, &site->entries, event.depth)) {
		DELIVER(sender->tid, 1, function_entry, &event);
		if (is_plain && was_dropped(&event))
			note_dropped(sender, &site->entries, event.depth);
	}
	if (event.folded)
		DELIVER(sender->tid, 0, function_exit, &event);
	else if (caption && function->shows_result)
		send_values(sender, pattern, caption);
}

/* A part that the compiler has split off the innermost call is no call of its own. */
static bool continues_innermost(const struct sender *sender, uint32_t number)
{
	const struct sent_site *site = defined_site(&sender->definitions, number);
	const struct sent_call *call = sender_innermost(sender);

	if (!site->continues_caller)
		return false;
	while (call->site == UNSENT_CALL && call->nesting)
		call--;
	return call->nesting &&
	       defined_site(&sender->definitions, call->site)->function == site->function;
}

static bool open_call(struct sender *sender, const struct record *record,
		      const struct record *caption)
{
	/* A forked child may resume its calls while LTTng-UST still handles the fork. */
	bool is_sent = record->number != TRACE_OMITTED_SITE &&
		       !continues_innermost(sender, record->number) &&
		       (!app_in_lttng_code || record->type == RECORD_RESUME);

	if ((sender->calls.count + 1) * sizeof(struct sent_call) > sender->calls.room_bytes) {
		if (!vector_reach(&sender->calls, sender->calls.count + 1,
				  sizeof(struct sent_call)))
			return false;
		sender->calls.count--;
	}
	sender_push(sender, is_sent ? record->number : UNSENT_CALL);
	if (is_sent && !app_in_lttng_code)
		send_opening(sender, record, caption);
	sender->calls.count -= record->type == RECORD_REENTRY;
	return true;
}

static void close_call(struct sender *sender, const struct record *record)
{
	const struct sent_call *call = sender_innermost(sender);
	struct call_event event;

	if (sender->calls.count == 1)
		return;
	sender->calls.count--;
	if (call->site == UNSENT_CALL || app_in_lttng_code)
		return;

	struct dropped_depths *exits = &defined_site(&sender->definitions, call->site)->exits;

	begin_event(sender, record->ticks, &event);
	take_work(sender, &event);
	describe(sender, call, &event);
	event.inferred = record->type == RECORD_INFERRED_EXIT;
	if (record->type == RECORD_SUSPEND) {
		DELIVER(sender->tid, 0, function_suspend, &event);
	} else if (event.inferred || !is_dropped(sender, exits, event.depth)) {
		DELIVER(sender->tid, 0, function_exit, &event);
		if (!event.inferred && was_dropped(&event))
			note_dropped(sender, exits, event.depth);
	}
}

static void send_sample(struct sender *sender, const struct record *record)
{
	const struct sent_call *call = sender_innermost(sender);
	uint32_t opened = MIN(record->sample.opened, sender->calls.count - 1);
	uint32_t pieces = call->nesting - call[-(ptrdiff_t)opened].nesting;
	struct call_event event = { .callee.function = "" };

	/* It would show the last sending. */
	if (record->ticks < sender->queue->left_ticks)
		return;
	while (call->site == UNSENT_CALL && call->nesting)
		call--;
	begin_event(sender, record->ticks, &event);
	take_work(sender, &event);
	if (call->nesting)
		describe(sender, call, &event);
	DELIVER(sender->tid, 0, sample, &event, record->sample.interval_ns, pieces);
}

static void send_inside_call(struct sender *sender, const struct record *record)
{
	struct measure_event event = { sender->pid, sender->tid, sender_innermost(sender)->serial,
				       record->block.serial, record->block.bytes };

	if (record->type == RECORD_SAMPLE) {
		send_sample(sender, record);
	} else if (record->type == RECORD_EXTENSION) {
		send_extension(sender, record->extension.kind, record->bytes, record->size);
	} else if (record->type == RECORD_ALLOCATE) {
		DELIVER(sender->tid, 0, allocate, &event);
	} else if (record->type == RECORD_FREE) {
		DELIVER(sender->tid, 0, free, &event);
	} else {
		event.block = 0;
		event.amount = record->number;
		DELIVER(sender->tid, 0, instructions, &event);
	}
}

bool calls_send(struct sender *sender, const struct record *record, const struct record *caption)
{
	enum record_effect effect = record->layout->effect;

	if (!app_in_lttng_code)
		calls_catch_up(sender, record->ticks);
	if (effect == EFFECT_PUSH || effect == EFFECT_REENTER)
		return open_call(sender, record, caption);
	if (effect == EFFECT_POP)
		close_call(sender, record);
	else if (!app_in_lttng_code && !app.has_shut_down)
		send_inside_call(sender, record);
	return true;
}
