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

		if (ticks >= sender->round_end_ticks ||
		    !(record.form == FORM_ENTRY ? skip_entry(sender, short_entry_site(record))
						: record.form == FORM_EXIT && skip_exit(sender)))
			return false;
		queue->sent_bytes += record.form == FORM_ENTRY ? sizeof word : sizeof(uint16_t);
		queue->sent_ticks = ticks;
	}
	sender_begin_pause(sender);
	return true;
}
