#include "runtime/store/queued_stream.h"

#include "runtime/session/packet.h"
#include "runtime/sys/kernel.h"

enum {
	HEAD_BYTES = offsetof(struct event_block, packet),
	BLOCK_BYTES = 64 << 10, /* unless one record is larger */
};

static void next_packet(struct stream *stream, size_t bytes, uint64_t ticks)
{
	struct queued_records *records = stream->queued;
	size_t block_bytes = roundup(HEAD_BYTES + bytes, BLOCK_BYTES);
	struct event_block *block = kernel_allocate(block_bytes);

	if (!block) {
		stream_stop(stream, LOSS_NO_MEMORY);
		return;
	}
	stream->packet_bytes = block_bytes - HEAD_BYTES;
	stream->packet = &block->packet;
	block->bytes = block_bytes;
	block->packet = packet_empty(stream->packet_bytes);
	block->packet.begin_ticks = stream->last_ticks = ticks;
	if (records->last) {
		records->last->next = block;
	} else {
		records->first = records->queue.block = block;
		records->queue.sent_bytes = sizeof block->packet;
		records->queue.sent_ticks = ticks;
	}
	records->last = block;
}

static void stop(struct stream *stream, enum trace_loss loss)
{
	stream->queued->queue.losses |= loss;
	stream->packet = NULL;
}

/* Only the portable probe's commits need a packet to move, and those never reach this stream. */
static const struct stream_storage queued_storage = { next_packet, stop, NULL, NULL };

void queued_stream_begin(struct stream *stream, struct queued_records *records)
{
	stream->storage = &queued_storage;
	stream->queued = records;
}

void queued_records_free_sent(struct queued_records *records)
{
	while (records->first != records->queue.block) {
		struct event_block *sent = records->first;

		records->first = sent->next;
		kernel_free(sent, sent->bytes);
	}
}

void queued_records_discard(struct queued_records *records)
{
	records->last = records->queue.block = NULL;
	queued_records_free_sent(records);
}
