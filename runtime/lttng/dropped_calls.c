/* This runs with the program's vector registers unsaved, so it calls no library. */
#include "runtime/lttng/dropped_calls.h"

#include "runtime/lttng/app.h"
#include "runtime/session/packet.h"

static bool skip_entry(struct sender *sender, uint32_t number)
{
	const struct sent_site *site = defined_site(&sender->definitions, number);

	if (!is_dropped(sender, &site->entries, sender_innermost(sender)->nesting) ||
	    (sender->calls.count + 1) * sizeof(struct sent_call) > sender->calls.room_bytes)
		return false;
	sender_push(sender, number);
	return true;
}

static bool skip_exit(struct sender *sender)
{
	const struct sent_call *call = sender_innermost(sender);

	if (call->site == UNSENT_CALL ||
	    !is_dropped(sender, &defined_site(&sender->definitions, call->site)->exits,
			call->nesting - 1))
		return false;
	sender->calls.count--;
	return true;
}

static bool skip_record(struct sender *sender, struct short_record record, uint64_t ticks)
{
	struct event_queue *queue = sender->queue;

	sender->before_skip =
		(struct before_skip){ sender->serial, queue->sent_ticks, queue->sent_bytes, 0 };
	atomic_signal_fence(memory_order_seq_cst);
	sender->before_skip.calls = sender->calls.count;
	atomic_signal_fence(memory_order_seq_cst);

	bool is_skipped = record.form == FORM_ENTRY ? skip_entry(sender, short_entry_site(record))
						    : record.form == FORM_EXIT && skip_exit(sender);

	if (is_skipped) {
		queue->sent_bytes +=
			record.form == FORM_ENTRY ? sizeof(uint32_t) : sizeof(uint16_t);
		queue->sent_ticks = ticks;
	}
	atomic_signal_fence(memory_order_seq_cst);
	sender->before_skip.calls = 0;
	return is_skipped;
}

void dropped_calls_undo(struct sender *sender)
{
	if (!sender->before_skip.calls)
		return;
	sender->serial = sender->before_skip.serial;
	sender->calls.count = sender->before_skip.calls;
	sender->queue->sent_bytes = sender->before_skip.sent_bytes;
	sender->queue->sent_ticks = sender->before_skip.sent_ticks;
	sender->before_skip.calls = 0;
}

bool dropped_calls_skip(struct event_queue *queue)
{
	struct sender *sender = queue->sender;
	const struct trace_packet *packet = &queue->block->packet;
	uint32_t end = packet_read_progress(packet).content_bytes;

	if (queue->block->next || sender->has_failed || sender->seen_epoch != app.session_epoch ||
	    app_in_lttng_code)
		return false;
	while (queue->sent_bytes < end) {
		uint32_t word;

		/* A packet has room beyond its last record. */
		__builtin_memcpy(&word, (const char *)packet + queue->sent_bytes, sizeof word);

		struct short_record record = { word & ((1 << TRACE_FORM_BITS) - 1), word };
		uint64_t ticks = record_short_time(queue->sent_ticks, word);

		if (ticks >= sender->round_end_ticks || !skip_record(sender, record, ticks))
			return false;
	}
	sender_begin_pause(sender);
	return true;
}
