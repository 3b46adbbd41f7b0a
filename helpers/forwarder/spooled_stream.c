/* Follows a stream file while it is written, sends what is new, and frees the space. */
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <zlib.h>

#include "common/format/counter_format.h"
#include "helpers/forwarder/chunker.h"
#include "helpers/forwarder/forwarder.h"
#include "helpers/forwarder/packed_events.h"

enum {
	CHUNKS_PER_ROUND = 8
};

#define ABANDONMENT_CHECK_NS 2000000000LL

struct spooled_stream {
	char *path;    /* of its first part */
	uint32_t part; /* see spool_part_path() */
	int fd;        /* open only during its turn in a round */
	uint32_t number;
	uint32_t file_number; /* the N of stream-N */
	uint32_t chunks;
	struct chunker *chunker;
	off_t packet;   /* the offset of the current packet in that part */
	uint32_t taken; /* bytes of that packet; 0 until its header has been seen */
	uint64_t ticks;
	int64_t active_ns;
	bool abandoned;
};

enum send_result {
	SEND_MORE,
	SEND_CAUGHT_UP,
	SEND_ENDED,
	SEND_DAMAGED
};

struct spooled_stream *spooled_stream_new(struct forwarder *forwarder, char *path,
					  const struct clock_map *clock)
{
	struct spooled_stream *stream = g_new(struct spooled_stream, 1);

	*stream = (struct spooled_stream){ .path = path,
					   .fd = -1,
					   .number = forwarder->streams++,
					   .chunker = chunker_new(clock),
					   .active_ns = forwarder->now_ns };
	return stream;
}

static void send_chunk(struct spooled_stream *stream, struct forwarder *forwarder, bool is_last)
{
	GByteArray *chunk = forwarder->chunk;
	struct packed_chunk *header = (struct packed_chunk *)chunk->data;
	const uint8_t padding[sizeof(uint64_t)] = { 0 };
	uint32_t size = chunk->len;

	header->is_last = is_last;
	header->sent_until_ns = forwarder->sent_until_ns;
	header->gaps = forwarder->gaps;
	header->checksum = crc32(0, chunk->data + CHUNK_CHECKED_FROM, size - CHUNK_CHECKED_FROM);
	g_byte_array_append(chunk, padding, sizeof padding);
	for (uint32_t offset = 0; offset < size; offset += FRAGMENT_BYTES) {
		uint32_t words = (MIN(size - offset, FRAGMENT_BYTES) + 7) / 8;

		lttng_ust_tracepoint(ctrace_packed, records, forwarder, stream->number,
				     stream->chunks, offset, size, forwarder->switch_files > 0,
				     (const uint64_t *)(chunk->data + offset), words);
		forwarder->shm->heartbeat++;
	}
}

/* Returns how many of the bytes were whole records. */
static size_t forward(struct spooled_stream *stream, struct forwarder *forwarder, size_t size,
		      bool is_last)
{
	const uint8_t *records = forwarder->records->data;
	struct record_cursor cursor = { records, records + size, stream->ticks };
	bool wanted = lttng_ust_tracepoint_enabled(ctrace_packed, records);

	forwarder->shm->slots[0].calls +=
		chunker_take(stream->chunker, &cursor, wanted ? forwarder->chunk : NULL);
	if (cursor.at == records && !is_last)
		return 0;
	if (wanted)
		send_chunk(stream, forwarder, is_last);
	forwarder->shm->slots[0].events++;
	forwarder->shm->heartbeat++;
	forwarder->bytes += cursor.at - records;
	stream->chunks++;
	stream->ticks = cursor.ticks;
	stream->active_ns = forwarder->now_ns;
	return cursor.at - records;
}

static const char *part_path(const struct spooled_stream *stream, char path[PATH_MAX])
{
	return spool_part_path(path, PATH_MAX, stream->path, stream->part);
}

static int descriptor(struct spooled_stream *stream)
{
	char path[PATH_MAX];

	if (stream->fd < 0)
		stream->fd = open(part_path(stream, path), O_RDWR | O_CLOEXEC);
	return stream->fd;
}

static void close_part(struct spooled_stream *stream)
{
	if (stream->fd >= 0)
		close(stream->fd);
	stream->fd = -1;
}

static void delete_part(struct spooled_stream *stream, struct forwarder *forwarder)
{
	char path[PATH_MAX];

	close_part(stream);
	forwarder_delete(forwarder, part_path(stream, path));
}

/* Reads until two copies agree, since the writer may be changing the length and the state. */
static enum send_result read_header(struct spooled_stream *stream, struct trace_packet *header)
{
	/* A stream's number is claimed before its file is made, but later packets come whole. */
	bool may_be_absent = !stream->part && !stream->packet && !stream->taken;
	struct trace_packet before;

	if (descriptor(stream) < 0)
		return errno == ENOENT && may_be_absent ? SEND_CAUGHT_UP : SEND_DAMAGED;
	*header = (struct trace_packet){ 0 };
	do {
		before = *header;

		ssize_t got = pread(stream->fd, header, sizeof *header, stream->packet);

		if (got != sizeof *header)
			return got >= 0 && may_be_absent ? SEND_CAUGHT_UP : SEND_DAMAGED;
	} while (memcmp(header, &before, sizeof before) != 0);
	return header->magic == TRACE_PACKET_MAGIC ? SEND_MORE : SEND_DAMAGED;
}

static enum send_result send_records(struct spooled_stream *stream, struct forwarder *forwarder,
				     size_t left)
{
	/* One record may be larger than a chunk should be. */
	for (size_t size = MIN(left, chunker_preferred_bytes(stream->chunker));; size = left) {
		g_byte_array_set_size(forwarder->records, size);
		if (pread(descriptor(stream), forwarder->records->data, size,
			  stream->packet + stream->taken) != (ssize_t)size)
			return SEND_DAMAGED;
		size_t taken = forward(stream, forwarder, size, false);

		stream->taken += taken;
		if (taken)
			return SEND_MORE;
		if (size == left)
			return SEND_DAMAGED;
	}
}

static void go_to_next_packet(struct spooled_stream *stream, struct forwarder *forwarder,
			      uint32_t size)
{
	stream->packet += size;
	stream->taken = 0;
	if (lseek(stream->fd, 0, SEEK_END) > stream->packet)
		return;
	delete_part(stream, forwarder);
	stream->part++;
	stream->packet = 0;
	stream->abandoned = false;
}

static enum send_result send_next(struct spooled_stream *stream, struct forwarder *forwarder)
{
	struct trace_packet header;
	enum send_result result = read_header(stream, &header);

	if (result != SEND_MORE)
		return result;

	uint32_t content = header.content_bits / 8;

	if (content > MAX(stream->taken, sizeof header)) {
		if (content > TRACE_MAX_PACKET_BYTES)
			return SEND_DAMAGED;
		if (!stream->taken) {
			stream->taken = sizeof header;
			stream->ticks = header.begin_ticks;
			stream->file_number = header.stream;
		}
		result = send_records(stream, forwarder, content - stream->taken);
		/* Chasing a busy writer would make many small chunks. */
		if (result == SEND_MORE && stream->taken == content && header.state == PACKET_OPEN)
			return SEND_CAUGHT_UP;
		return result;
	}
	if (header.state == PACKET_OPEN)
		return SEND_CAUGHT_UP;
	if (header.state != PACKET_CONTINUED)
		return SEND_ENDED;
	if (header.packet_bits / 8 < sizeof header)
		return SEND_DAMAGED;
	go_to_next_packet(stream, forwarder, header.packet_bits / 8);
	return SEND_MORE;
}

/* The writer locks each part before its first record, and its mapping keeps the lock. */
static bool is_abandoned(struct spooled_stream *stream)
{
	return stream->chunks && flock(descriptor(stream), LOCK_EX | LOCK_NB) == 0;
}

static void send_last_chunk(struct spooled_stream *stream, struct forwarder *forwarder)
{
	g_autofree char *folder = g_path_get_dirname(stream->path);
	g_autofree char *counters =
		g_strdup_printf("%s/" COUNTER_FILE_PREFIX "%u", folder, stream->file_number);

	forwarder->has_unsent |=
		!chunker_last_counts(stream->chunker, counters, stream->ticks, forwarder->records);
	forwarder_delete(forwarder, counters);
	forward(stream, forwarder, forwarder->records->len, true);
}

static void end_stream(struct spooled_stream *stream, struct forwarder *forwarder)
{
	if (stream->chunks)
		send_last_chunk(stream, forwarder);
	delete_part(stream, forwarder);
	chunker_free(stream->chunker);
	g_free(stream->path);
	g_free(stream);
}

bool spooled_stream_send(struct spooled_stream *stream, struct forwarder *forwarder)
{
	enum send_result result = SEND_MORE;

	for (int i = 0; i < CHUNKS_PER_ROUND && result == SEND_MORE; i++)
		result = send_next(stream, forwarder);
	if (result == SEND_MORE)
		forwarder->unsent_since_ns =
			MIN(forwarder->unsent_since_ns, chunker_end_ns(stream->chunker));
	forwarder->has_unsent |= result == SEND_DAMAGED;
	if (forwarder->is_final && result != SEND_ENDED && stream->chunks && !is_abandoned(stream))
		forwarder->shm->session_losses |= SESSION_OUTLIVED;
	if (result >= SEND_ENDED || forwarder->is_final ||
	    (result == SEND_CAUGHT_UP && stream->abandoned)) {
		end_stream(stream, forwarder);
		return false;
	}
	if (forwarder->now_ns - stream->active_ns > ABANDONMENT_CHECK_NS) {
		stream->active_ns = forwarder->now_ns;
		stream->abandoned = is_abandoned(stream);
	}
	close_part(stream);
	return true;
}
