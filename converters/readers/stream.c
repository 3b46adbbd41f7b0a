#include "converters/readers/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "converters/core/decoder.h"
#include "converters/core/units.h"

enum {
	HEADER_BYTES = sizeof(struct trace_packet)
};

struct stream {
	const struct stream_file *file;
	const struct status *status;
	struct run *run;
	int descriptor;
	uint64_t offset; /* of the packet being read */
	uint32_t sequence;
	struct trace_packet *packet;
	size_t record_bytes; /* that it has, and that can be trusted */
	struct error fault;
};

static struct stream open_stream(const struct stream_file *file)
{
	/* Without O_NONBLOCK a named pipe in a stream's place would hang us. */
	return (struct stream){ .file = file,
				.descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK),
				.packet = (struct trace_packet *)file->buffer };
}

static int check_header(struct stream *stream)
{
	const struct trace_packet *packet = stream->packet;

	if (packet->magic != TRACE_PACKET_MAGIC || packet->state > PACKET_STOPPED ||
	    packet->content_bits % 8 || packet->packet_bits % 8 ||
	    packet->content_bits / 8 < HEADER_BYTES || packet->content_bits > packet->packet_bits ||
	    packet->packet_bits / 8 > TRACE_MAX_PACKET_BYTES)
		return error_set(&stream->fault, 0, "a packet's header is damaged");
	if (packet->stream != stream->file->number)
		return error_set(&stream->fault, 0, "a packet belongs to stream %u",
				 packet->stream);
	if (packet->content_bits / 8 > HEADER_BYTES && packet->sequence != stream->sequence++)
		return error_set(&stream->fault, 0, "a packet is missing or out of order");
	return 0;
}

/* The header is read first, so that all which it promises has been written. */
static int read_packet(struct stream *stream)
{
	struct trace_packet *packet = stream->packet;
	ssize_t got = pread(stream->descriptor, packet, HEADER_BYTES, stream->offset);

	stream->record_bytes = 0;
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

bool stream_peek(const struct stream_file *file, struct trace_process *process)
{
	struct stream stream = open_stream(file);

	if (stream.descriptor < 0)
		return false;
	read_packet(&stream);
	close(stream.descriptor);
	return decoder_peek_process(stream.packet + 1, stream.record_bytes, process);
}

/* A packet that seems to be the last must be so, unless its writer has moved on since. */
static int check_end(struct stream *stream)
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

static int decode_packets(struct stream *stream, struct decoder *decoder,
			  const struct consumer *consumer)
{
	const struct trace_packet *packet = stream->packet;

	for (; !consumer->stop; stream->offset += packet->packet_bits / 8) {
		int result = read_packet(stream);
		struct error cause;

		if (decoder_feed(decoder, packet + 1, stream->record_bytes, packet->begin_ticks,
				 result < 0 ? &cause : &stream->fault) < 0)
			return -1;
		if (result < 0) {
			stream->offset += stream->record_bytes;
			return -1;
		}
		if (packet->state != PACKET_CONTINUED)
			return check_end(stream);
	}
	return 0;
}

static void describe_thread(void *context, struct thread *thread)
{
	const struct stream *stream = context;

	status_describe(stream->status, stream->run, thread);
}

static void report_damage(const struct stream *stream, uint64_t size)
{
	if (size > stream->offset + HEADER_BYTES)
		run_lose(stream->run, "%s: %s; up to %s after byte %" PRIu64 " were skipped",
			 stream->file->path, stream->fault.message,
			 units_bytes(size - stream->offset).text, stream->offset);
	else
		run_lose(stream->run, "%s: %s at byte %" PRIu64, stream->file->path,
			 stream->fault.message, size);
}

static void decode_stream(struct stream *stream, uint64_t size, struct trace *trace,
			  struct consumer *consumer)
{
	struct decoder *decoder = decoder_new(stream->run, trace, consumer);
	uint64_t end_ns = 0;

	if (!decoder)
		g_error("out of memory");
	decoder_on_thread(decoder, describe_thread, stream);
	if (decode_packets(stream, decoder, consumer) < 0) {
		report_damage(stream, size);
	} else if (stream->packet->state == PACKET_STOPPED) {
		if (!stream->status->header.losses)
			run_lose(stream->run, "%s: recording stopped early", stream->file->path);
	} else if (decoder_thread(decoder)) {
		end_ns = decoder_thread(decoder)->process->end_ns;
	}
	decoder_finish(decoder, end_ns);
}

uint64_t stream_read(const struct stream_file *file, const struct status *status, struct run *run,
		     struct trace *trace, struct consumer *consumer)
{
	struct stream stream = open_stream(file);
	struct stat facts = { 0 };

	stream.status = status;
	stream.run = run;
	if (stream.descriptor < 0 || fstat(stream.descriptor, &facts) < 0)
		run_lose(run, "cannot read %s: %s", file->path, strerror(errno));
	else if (facts.st_size)
		decode_stream(&stream, facts.st_size, trace, consumer);
	if (stream.descriptor >= 0)
		close(stream.descriptor);
	return facts.st_size;
}
