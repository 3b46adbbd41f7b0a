#include "runtime/store/buffered_stream.h"

#include "runtime/session/packet.h"
#include "runtime/store/process.h"

enum {
	UNIT = BUFFERS_UNIT_BYTES,
	HEAD_BYTES = offsetof(struct packet_block, packet),
	LARGEST_BLOCK_BYTES = 64 << 10, /* unless one record is larger */
	BLOCKS_IN_MAX_SIZE = 16,
	/* More than a plan takes, so that the stream ends before its packet is full. */
	MARGIN_BYTES = 1024,
};

static struct packet_block *block_of(const struct trace_packet *packet)
{
	return (struct packet_block *)((char *)packet - HEAD_BYTES);
}

static void end_packet(struct stream *stream, enum trace_packet_state state)
{
	__atomic_thread_fence(__ATOMIC_RELEASE);
	if (stream->packet)
		stream->packet->state = state;
}

static void end_stream(struct stream *stream, enum trace_packet_state state)
{
	end_packet(stream, state);
	*stream = (struct stream){ .last_ticks = stream->last_ticks };
}

/* Packets double in size, so that a program with thousands of quiet threads takes little. */
static uint32_t wanted_units(const struct stream *stream, uint64_t offset)
{
	uint64_t bytes = MIN(stream->buffered.is_busy ? UINT64_MAX : offset, LARGEST_BLOCK_BYTES);
	uint64_t final_bytes = stream->buffered.final_bytes;

	if (final_bytes)
		bytes = MIN(bytes, final_bytes - MIN(offset, final_bytes));
	return MIN(bytes, process.settings.max_size / BLOCKS_IN_MAX_SIZE) / UNIT;
}

static struct packet_block *new_block(struct stream *stream, uint32_t needed, uint32_t units,
				      enum block_role role)
{
	struct packet_block *block = channel_claim(stream->buffered.channel, needed, &units);

	stream->packet_bytes = units * UNIT - HEAD_BYTES;
	if (block)
		*block = (struct packet_block){ .units = units,
						.holders = 1,
						.control = stream->buffered.control,
						.role = role,
						.packet = packet_empty(stream->packet_bytes) };
	else
		stream_stop(stream, buffers_have_writer(&process.buffers) ? LOSS_BUFFERS_FULL : 0);
	return block;
}

static void next_packet(struct stream *stream, size_t bytes, uint64_t ticks)
{
	uint64_t offset =
		stream->buffered.offset + (stream->packet ? stream->packet_bytes + HEAD_BYTES : 0);
	uint32_t needed = howmany(HEAD_BYTES + bytes, UNIT);
	struct packet_block *block =
		new_block(stream, needed, MAX(needed, wanted_units(stream, offset)),
			  stream->packet ? BLOCK_CONTINUES : BLOCK_BEGINS_STREAM);

	if (!block)
		return;
	block->packet.begin_ticks = stream->last_ticks = ticks;
	stream->buffered.offset = offset;
	end_packet(stream, PACKET_CONTINUED);
	channel_append(stream->buffered.channel, block);
	stream->packet = &block->packet;
}

static void stop(struct stream *stream, enum trace_loss loss)
{
	(void)loss;
	end_stream(stream, PACKET_STOPPED);
}

static void move(struct stream *stream)
{
	struct packet_block *old = block_of(stream->packet);

	__atomic_fetch_add(&old->holders, 1, __ATOMIC_RELAXED);

	struct packet_block *block = new_block(stream, old->units, old->units, BLOCK_REPLACES);

	if (!block)
		return;
	__builtin_memcpy(&block->packet, &old->packet, stream->packet_bytes);
	channel_append(stream->buffered.channel, block);
	stream->packet = &block->packet;
}

static void free_moved(struct trace_packet *packet, size_t mapped_bytes)
{
	(void)mapped_bytes;
	buffers_let_go(&process.buffers, block_of(packet), block_of(packet)->units);
}

const struct stream_storage buffered_storage = { next_packet, stop, move, free_moved };

void buffered_stream_begin(struct stream *stream, struct channel *channel, uint32_t control)
{
	stream->storage = &buffered_storage;
	stream->buffered.channel = channel;
	stream->buffered.control = control;
}

void buffered_stream_finish(struct stream *stream)
{
	if (stream->packet)
		end_stream(stream, PACKET_LAST);
}

static uint64_t bytes_written(const struct stream *stream)
{
	return stream->buffered.offset + stream->content_bytes;
}

void buffered_stream_plan(struct stream *stream)
{
	/* A very deep stack must leave room for calls, or every probe would begin a stream. */
	uint64_t least = stream->packet ? roundup(2 * bytes_written(stream), UNIT) : 0;

	stream->buffered.final_bytes = MAX(settings_last_share(&process.settings), least);
}

bool buffered_stream_is_full(const struct stream *stream)
{
	return stream->packet && stream->buffered.final_bytes &&
	       bytes_written(stream) + MARGIN_BYTES >= stream->buffered.final_bytes;
}
