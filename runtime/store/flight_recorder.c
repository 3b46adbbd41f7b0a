#include "runtime/store/flight_recorder.h"

#include "runtime/store/files.h"
#include "runtime/store/process.h"
#include "runtime/store/stream_file.h"

/* More than a plan, so that the transaction that finds a packet full ends the stream first. */
enum {
	MARGIN_BYTES = 1024
};

static uint64_t share(void)
{
	return process.settings.last_size / FLIGHT_STREAMS / MACHINE_PAGE_BYTES *
	       MACHINE_PAGE_BYTES;
}

static uint64_t bytes_written(const struct stream *stream)
{
	return stream->file.offset + stream->packet->content_bits / 8;
}

void flight_plan(const struct flight_recorder *flight, struct stream *stream)
{
	/* A very deep stack must leave room for calls, or every probe would begin a stream. */
	uint64_t least =
		stream->packet ? roundup(2 * bytes_written(stream), MACHINE_PAGE_BYTES) : 0;

	stream->file.final_bytes = MAX(share(), least);
	stream->file.is_busy = flight->count;
}

static void delete_oldest(struct flight_recorder *flight)
{
	process_lose(LOSS_OVERWRITTEN);
	/* Before the file goes, so that no reader finds one missing. */
	__atomic_fetch_sub(&process.recording.status->streams_created, 1, __ATOMIC_SEQ_CST);
	if (files_remove(TRACE_STREAM_PREFIX, flight->ended[0].number) == 0)
		files_return_room(flight->ended[0].bytes);
	flight->count--;
	for (uint32_t i = 0; i < flight->count; i++)
		flight->ended[i] = flight->ended[i + 1];
}

static uint64_t bytes_kept(const struct flight_recorder *flight)
{
	uint64_t bytes = 0;

	for (uint32_t i = 0; i < flight->count; i++)
		bytes += flight->ended[i].bytes;
	return bytes;
}

bool flight_is_full(const struct stream *stream)
{
	return stream->packet && stream->file.final_bytes &&
	       bytes_written(stream) + MARGIN_BYTES >= stream->file.final_bytes;
}

uint32_t flight_end_stream(struct flight_recorder *flight, struct stream *stream)
{
	if (!stream->packet)
		return TRACE_NO_STREAM;

	uint32_t number = stream->packet->stream;

	flight->ended[flight->count].number = number;
	flight->ended[flight->count++].bytes = stream_file_finish(stream);
	while (flight->count == FLIGHT_STREAMS ||
	       (flight->count > 1 && bytes_kept(flight) + share() > process.settings.last_size))
		delete_oldest(flight);
	return number;
}
