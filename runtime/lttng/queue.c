#include "runtime/lttng/queue.h"

#include "runtime/lttng/app.h"
#include "runtime/lttng/calls.h"
#include "runtime/lttng/counts.h"
#include "runtime/session/packet.h"

static void begin_stream(struct sender *sender, const struct trace_process *process)
{
	/* After a fork, the counts and the lock are the parent's. */
	if (sender->pid != process->pid) {
		sender->definitions.counters.count = 0;
		sender->may_count = false;
		counts_unlock(sender);
	}
	counts_lock(sender);
	counts_send(sender, true);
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
		counts_send_own(sender);
		return true;
	case RECORD_COUNT:
	case RECORD_COST:
		return true;
	default:
		return calls_send(sender, record, caption);
	}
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

static bool is_ending_process(const struct sender *sender)
{
	const struct definitions *definitions = &sender->definitions;
	uint32_t site = sender_innermost(sender)->site;

	return site != UNSENT_CALL &&
	       defined_function(definitions, defined_site(definitions, site)->function)
		       ->ends_process;
}

static void follow_counts(struct sender *sender)
{
	if (is_ending_process(sender)) {
		counts_send_all(sender, false);
	} else if (sender->queue->is_counting) {
		/* Readers must hear of a thread before they get its counts. */
		if (!sender->restated_serial)
			calls_catch_up(sender, sender->queue->sent_ticks);
		counts_go_on(sender);
	}
}

void queue_send(struct sender *sender)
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
	if (queue->counters && !app_in_lttng_code && !sender->has_failed)
		follow_counts(sender);
	sender_begin_pause(sender);
}
