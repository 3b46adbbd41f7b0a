#include "runtime/lttng/sender.h"

#include <sys/prctl.h>

#include "common/events/events.h"
#include "runtime/lttng/app.h"
#include "runtime/lttng/counts.h"
#include "runtime/lttng/delivery.h"
#include "runtime/lttng/dropped_calls.h"
#include "runtime/session/packet.h"
#include "runtime/sys/kernel.h"

enum {
	RESTATE_NS = 100000000,
	RESTATE_NS_PER_CALL = 20000, /* keeps a deep stack's share of the time small */
	THOUSANDTHS = 1000,
	MAX_DEBT_TICKS =
		256, /* so the correction's noise evens out, but an error does not add up */
};

static struct sender *_Atomic first_sender;

struct sender *senders_first(void)
{
	return first_sender;
}

void senders_forget(void)
{
	first_sender = NULL;
}

struct sender *sender_new(struct event_queue *queue)
{
	struct sender *sender = kernel_allocate(sizeof *sender);

	if (sender)
		sender->queue = queue;
	return sender;
}

static uint64_t to_ns(const struct sender *sender, uint64_t ticks)
{
	return (unsigned __int128)ticks * sender->ns_per_tick >> 32;
}

static uint64_t program_ns(struct sender *sender, uint64_t ticks)
{
	if (sender->spent_ticks + sender->program_ticks > ticks + MAX_DEBT_TICKS)
		sender->spent_ticks = ticks + MAX_DEBT_TICKS - sender->program_ticks;
	if (ticks > sender->spent_ticks + sender->program_ticks)
		sender->program_ticks = ticks - sender->spent_ticks;
	return to_ns(sender, sender->program_ticks);
}

static void begin_event(struct sender *sender, uint64_t ticks, struct call_event *event)
{
	uint64_t probe_ticks = sender->queue->probe_ticks;

	event->pid = sender->pid;
	event->tid = sender->tid;
	event->program_ns = program_ns(sender, ticks);
	event->late_ns = to_ns(sender, probe_ticks - MIN(ticks, probe_ticks));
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
	event->work_ns = to_ns(sender, sender->unsent_work) / THOUSANDTHS + 1;
	sender->unsent_work = 0;
	sender->has_taken_work = true;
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

void send_thread_name(uint32_t pid, uint32_t tid, const char *name)
{
	send_thread(pid, tid, first_sender ? first_sender->modes : 0, 0, name);
}

static void send_own_counts(struct sender *sender)
{
	counts_lock(sender);
	counts_send(sender);
	counts_unlock(sender);
}

static bool should_restate(const struct sender *sender, uint64_t ticks)
{
	uint64_t entries = sender->serial - sender->restated_serial;

	return sender->seen_epoch != app.session_epoch ||
	       to_ns(sender, ticks - MIN(sender->restated_ticks, ticks)) >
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
		send_own_counts(sender);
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

/* Before each event of the thread. */
static void catch_up(struct sender *sender, uint64_t ticks)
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
	if (function->ends_process)
		counts_send_all();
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

static void begin_stream(struct sender *sender, const struct trace_process *process)
{
	/* After a fork, the counts and the lock are the parent's. */
	if (sender->pid != process->pid) {
		sender->definitions.counters.count = 0;
		counts_unlock(sender);
	}
	counts_lock(sender);
	counts_send(sender);
	definitions_clear(&sender->definitions);
	sender->pid = process->pid;
	sender->ns_per_tick =
		((unsigned __int128)NS_PER_SECOND << 32) / process->clock.ticks_per_second;
	counts_unlock(sender);
	sender->modes = 0;
	sender->has_failed = false;
}

static bool begin_thread(struct sender *sender, uint32_t tid)
{
	if (sender->listed_pid != app.pid) {
		sender->listed_pid = app.pid;
		sender->next = first_sender;
		while (!atomic_compare_exchange_weak(&first_sender, &sender->next, sender))
			continue;
	}
	counts_lock(sender);
	sender->tid = tid;
	counts_unlock(sender);
	/* From the clock, so that serial numbers keep rising over exec and a reused thread id. */
	sender->serial = monotonic_ns();
	sender->first_serial = sender->serial + 1;
	sender->seen_epoch = app.session_epoch - 1;
	sender->restated_serial = sender->unsent_work = 0;
	sender->calls.count = 0;
	if (!vector_reach(&sender->calls, 1, sizeof(struct sent_call)))
		return false;
	sender_innermost(sender)->site = UNSENT_CALL;
	return true;
}

static bool define(struct sender *sender, const struct record *record)
{
	counts_lock(sender);

	bool is_defined = definitions_add(&sender->definitions, record);

	counts_unlock(sender);
	return is_defined;
}

/* Returns false when out of memory. */
static bool take(struct sender *sender, const struct record *record, const struct record *caption)
{
	enum record_effect effect = record->layout->effect;

	switch (record->type) {
	case RECORD_THREAD:
		return begin_thread(sender, record->number);
	case RECORD_MODE:
		sender->modes = record->mode.flags;
		sender->seen_epoch = app.session_epoch - 1;
		return true;
	case RECORD_FUNCTION:
	case RECORD_SITE:
	case RECORD_COUNTER:
		return define(sender, record);
	case RECORD_COUNTING:
		sender->unit_cost = record->counting.unit_cost;
		return true;
	case RECORD_WORK:
	case RECORD_WIDE_WORK:
		/* A forked child begins with the last of its parent's. */
		if (sender->definitions.counters.count)
			sender->unsent_work += record->number * sender->unit_cost;
		return true;
	case RECORD_PAUSE:
	case RECORD_SHORT_PAUSE:
		sender->spent_ticks += record->number;
		return true;
	case RECORD_THREAD_END:
		send_own_counts(sender);
		return true;
	case RECORD_COUNT:
	case RECORD_COST:
		return true;
	default:
		break;
	}
	if (!app_in_lttng_code)
		catch_up(sender, record->ticks);
	if (effect == EFFECT_PUSH || effect == EFFECT_REENTER)
		return open_call(sender, record, caption);
	if (effect == EFFECT_POP)
		close_call(sender, record);
	else if (!app_in_lttng_code && !app.has_shut_down)
		send_inside_call(sender, record);
	return true;
}

static void send_packet(struct sender *sender, const struct trace_packet *packet)
{
	struct event_queue *queue = sender->queue;
	const uint8_t *start = (const uint8_t *)packet;
	struct record_cursor cursor = { start + queue->sent_bytes,
					start + packet_read_progress(packet).content_bytes,
					queue->sent_ticks };
	struct record record, caption;

	while (cursor.at < cursor.end && !record_read(&cursor, &record)) {
		/* A caption has its entry's time. */
		bool has_caption = cursor.at < cursor.end &&
				   (*cursor.at & ((1 << TRACE_FORM_BITS) - 1)) == FORM_SHORT &&
				   cursor.at[sizeof(uint16_t)] == RECORD_CAPTION &&
				   !record_read(&cursor, &caption);

		queue->sent_bytes = cursor.at - start;
		queue->sent_ticks = cursor.ticks;
		sender_take_out_pause(sender, record.ticks);
		if (record.type == RECORD_PROCESS) {
			begin_stream(sender, &record.process);
		} else if (!sender->has_failed &&
			   !take(sender, &record, has_caption ? &caption : NULL)) {
			sender->has_failed = true;
			queue->losses |= LOSS_NO_MEMORY;
		}
	}
}

void sender_send(struct sender *sender)
{
	struct event_queue *queue = sender->queue;

	sender->events = 0;
	for (;;) {
		struct event_block *next = __atomic_load_n(&queue->block->next, __ATOMIC_ACQUIRE);

		send_packet(sender, &queue->block->packet);
		if (!next)
			break;
		queue->block = next;
		queue->sent_bytes = sizeof next->packet;
		queue->sent_ticks = next->packet.begin_ticks;
	}
	/* Only now, so that some counts follow the event that has told of the work. */
	if (sender->has_taken_work)
		atomic_store_explicit(&sender->has_sent_work, true, memory_order_release);
	sender->has_taken_work = false;
	sender_begin_pause(sender);
}
