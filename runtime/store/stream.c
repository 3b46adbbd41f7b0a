#include "runtime/store/stream.h"

#include "runtime/session/packet.h"
#include "runtime/store/process.h"
#include "runtime/sys/kernel.h"

void stream_next_packet(struct stream *stream, size_t bytes, uint64_t ticks)
{
	stream->storage->next_packet(stream, sizeof *stream->packet + bytes + STREAM_SLACK_BYTES,
				     ticks);
	stream->content_bytes = sizeof *stream->packet;
	stream->calls = 0;
}

uint8_t *stream_reserve(struct stream *stream, size_t bytes, uint64_t ticks)
{
	if (!stream->stopped &&
	    (!stream->packet ||
	     stream->content_bytes + bytes + STREAM_SLACK_BYTES > stream->packet_bytes))
		stream_next_packet(stream, bytes, ticks);
	return stream->packet ? (uint8_t *)stream->packet + stream->content_bytes : NULL;
}

void stream_publish(struct stream *stream, uint32_t content_bytes, uint32_t calls)
{
	stream->content_bytes = content_bytes;
	stream->calls = calls;
	packet_publish(stream->packet, content_bytes, calls);
}

void stream_commit(struct stream *stream, const uint8_t *end, unsigned calls, uint64_t ticks)
{
	stream_publish(stream, end - (uint8_t *)stream->packet, stream->calls + calls);
	stream->last_ticks = ticks;
}

void stream_write(struct stream *stream, enum trace_record_type type, uint64_t ticks,
		  const void *fields, size_t field_bytes, const char *const *strings)
{
	uint8_t *at = stream_reserve(
		stream, RECORD_HEADER_MAX_BYTES + field_bytes + strings_bytes(strings), ticks);

	if (!at)
		return;
	at += record_header(at, type, ticks, stream->last_ticks);
	stream_commit(stream, put_fields(at, fields, field_bytes, strings), 0, ticks);
}

void stream_stop(struct stream *stream, enum trace_loss loss)
{
	process_lose(loss);
	/* The scratch stream in which probes are timed has no storage. */
	if (stream->packet && stream->storage)
		stream->storage->stop(stream, loss);
	stream->stopped = true;
}

void stream_abandon(struct stream *stream)
{
	if (stream->mapped_bytes)
		kernel_free(stream->packet, stream->mapped_bytes);
	*stream = (struct stream){ 0 };
}
