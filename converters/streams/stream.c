#include "converters/streams/stream.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/base/units.h"

enum {
	HEADER_BYTES = sizeof(struct trace_packet)
};

static int check_header(struct stream_reader *stream)
{
	const struct trace_packet *packet = stream->packet;

	if (packet->magic != TRACE_PACKET_MAGIC || packet->state > PACKET_STOPPED ||
	    packet->content_bits % 8 || packet->packet_bits % 8 ||
	    packet->content_bits / 8 < HEADER_BYTES || packet->content_bits > packet->packet_bits ||
	    packet->packet_bits / 8 > TRACE_MAX_PACKET_BYTES)
		return error_set(&stream->fault, 0, "a packet's header is damaged");
	if (packet->stream != stream->number)
		return error_set(&stream->fault, 0, "a packet belongs to stream %u",
				 packet->stream);
	if (packet->content_bits / 8 > HEADER_BYTES && packet->sequence != stream->sequence++)
		return error_set(&stream->fault, 0, "a packet is missing or out of order");
	return 0;
}

/* Reads the header before the records, so that a live writer has written all that it announces. */
static int read_packet(struct stream_reader *stream)
{
	struct trace_packet *packet = stream->packet;
	ssize_t got = pread(stream->descriptor, packet, HEADER_BYTES, stream->offset);

	if (got < HEADER_BYTES)
		return got < 0 ? error_set(&stream->fault, errno, "it cannot be read")
			       : error_set(&stream->fault, 0, "it is cut short");
	if (check_header(stream) < 0)
		return -1;

	ssize_t size = packet->content_bits / 8 - HEADER_BYTES;

	got = pread(stream->descriptor, packet + 1, size, stream->offset + HEADER_BYTES);
	if (got < 0)
		return error_set(&stream->fault, errno, "it cannot be read");
	if (got == size && packet->state != PACKET_OPEN &&
	    packet->checksum != trace_packet_checksum(packet))
		return error_set(&stream->fault, 0, "a packet's checksum is wrong");
	stream->record_bytes = got;
	return got == size ? 0 : error_set(&stream->fault, 0, "it is cut short");
}

/* Checks that no records follow the last packet, unless a live writer has added them since. */
static int check_end(struct stream_reader *stream)
{
	const struct trace_packet *packet = stream->packet;
	uint64_t next_offset = stream->offset + packet->packet_bits / 8;
	struct trace_packet next, again;

	if (pread(stream->descriptor, &next, HEADER_BYTES, next_offset) < HEADER_BYTES ||
	    next.magic != TRACE_PACKET_MAGIC || next.content_bits / 8 <= HEADER_BYTES ||
	    pread(stream->descriptor, &again, HEADER_BYTES, stream->offset) < HEADER_BYTES ||
	    again.state != packet->state)
		return 0;
	stream->offset = next_offset;
	return error_set(&stream->fault, 0, "records follow the last packet");
}

bool stream_next(struct stream_reader *stream)
{
	const struct trace_packet *packet = stream->packet;

	stream->record_bytes = 0;
	if (stream->has_fault)
		return false;
	if (stream->has_begun && packet->state != PACKET_CONTINUED) {
		stream->has_fault = check_end(stream) < 0;
		return false;
	}
	if (stream->has_begun)
		stream->offset += packet->packet_bits / 8;
	if (stream->end_offset && stream->offset >= stream->end_offset)
		return false;
	stream->has_begun = true;
	stream->has_fault = read_packet(stream) < 0;
	if (stream->has_fault)
		stream->offset += stream->record_bytes;
	return !stream->has_fault || stream->record_bytes;
}

void stream_decode(struct stream_reader *stream, struct decoder *decoder, struct run *run,
		   const struct consumer *consumer)
{
	while (!consumer->stop && stream_next(stream)) {
		struct error cause;

		/* A packet that is cut short ends in half a record; report only the first fault. */
		if (decoder_feed(decoder, stream->packet + 1, stream->record_bytes,
				 stream->packet->begin_ticks, &cause) < 0 &&
		    !stream->has_fault) {
			stream->fault = cause;
			stream->has_fault = true;
		}
		run->bytes_read += stream->packet->packet_bits / 8;
		if (run->show_progress)
			run->show_progress(run);
	}
}

void stream_report_fault(const struct stream_reader *stream, const char *folder, struct run *run)
{
	off_t end = lseek(stream->descriptor, 0, SEEK_END);
	uint64_t size = stream->end_offset ?: (uint64_t)MAX(end, 0);

	if (size > stream->offset + HEADER_BYTES)
		run_lose(run,
			 "%s/" TRACE_STREAM_PREFIX "%u: %s; up to %s after byte %" PRIu64
			 " were skipped",
			 folder, stream->number, stream->fault.message,
			 units_bytes(size - stream->offset).text, stream->offset);
	else
		run_lose(run, "%s/" TRACE_STREAM_PREFIX "%u: %s at byte %" PRIu64, folder,
			 stream->number, stream->fault.message, size);
}
