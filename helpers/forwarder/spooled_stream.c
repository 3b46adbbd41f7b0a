/* Follows a stream file while its recorder writes it, sends what is new, and frees the space. */
#include <sys/stat.h>
#include <zlib.h>

#include "helpers/forwarder/chunker.h"
#include "helpers/forwarder/packed_events.h"
#include "helpers/forwarder/sender.h"

enum {
	CHUNKS_PER_ROUND = 8
};

#define ABANDONMENT_CHECK_NS 2000000000LL

struct spooled_stream {
	char *path;
	int fd;                            /* open only while there is something to read */
	const struct trace_packet *header; /* of the current packet, once that is in use */
	uint32_t number;
	uint32_t file_number; /* the N of stream-N */
	uint32_t chunks;
	struct chunker *chunker;
	off_t packet;   /* the offset of the current packet */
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

struct spooled_stream *spooled_stream_new(struct sender *sender, char *path)
{
	struct spooled_stream *stream = g_new(struct spooled_stream, 1);

	*stream = (struct spooled_stream){ .path = path,
					   .fd = -1,
					   .number = sender->streams++,
					   .chunker = chunker_new(),
					   .active_ns = sender->now_ns };
	return stream;
}

static void send_chunk(struct spooled_stream *stream, struct sender *sender, bool is_last)
{
	GByteArray *chunk = sender->chunk;
	struct packed_chunk *header = (struct packed_chunk *)chunk->data;
	const uint8_t padding[sizeof(uint64_t)] = { 0 };
	uint32_t size = chunk->len;

	header->is_last = is_last;
	header->sent_until_ns = sender->sent_until_ns;
	header->checksum = crc32(0, chunk->data + CHUNK_CHECKED_FROM, size - CHUNK_CHECKED_FROM);
	g_byte_array_append(chunk, padding, sizeof padding);
	for (uint32_t offset = 0; offset < size; offset += FRAGMENT_BYTES) {
		uint32_t words = (MIN(size - offset, FRAGMENT_BYTES) + 7) / 8;

		lttng_ust_tracepoint(ctrace_packed, records, sender->id, stream->number,
				     stream->chunks, offset, size, sender->switch_files > 0,
				     (const uint64_t *)(chunk->data + offset), words);
		sender->shm->heartbeat++;
	}
}

/* Returns how many of the bytes were whole records. */
static size_t forward(struct spooled_stream *stream, struct sender *sender, size_t size,
		      bool is_last)
{
	const uint8_t *records = sender->records->data;
	struct record_cursor cursor = { records, records + size, stream->ticks };
	bool wanted = lttng_ust_tracepoint_enabled(ctrace_packed, records);

	sender->shm->slots[0].calls +=
		chunker_take(stream->chunker, &cursor, wanted ? sender->chunk : NULL);
	if (cursor.at == records && !is_last)
		return 0;
	if (wanted)
		send_chunk(stream, sender, is_last);
	sender->shm->slots[0].events++;
	sender->shm->heartbeat++;
	sender->bytes += cursor.at - records;
	stream->chunks++;
	stream->ticks = cursor.ticks;
	stream->active_ns = sender->now_ns;
	return cursor.at - records;
}

static int descriptor(struct spooled_stream *stream)
{
	if (stream->fd < 0)
		stream->fd = open(stream->path, O_RDWR | O_CLOEXEC);
	return stream->fd;
}

/*
 * Maps the current packet's header, because read() may tear a number that is being stored. It waits
 * until the packet is in use, because the recorder may truncate an unused one.
 */
static bool map_header(struct spooled_stream *stream)
{
	struct trace_packet packet;

	if (stream->header)
		return true;
	if (pread(descriptor(stream), &packet, sizeof packet, stream->packet) != sizeof packet ||
	    packet.magic != TRACE_PACKET_MAGIC ||
	    (packet.content_bits == 8 * sizeof packet && packet.state == PACKET_OPEN))
		return false;
	void *header = mmap(NULL, sizeof packet, PROT_READ, MAP_SHARED, stream->fd, stream->packet);

	stream->header = header == MAP_FAILED ? NULL : header;
	return stream->header != NULL;
}

static void unmap_header(struct spooled_stream *stream)
{
	if (stream->header)
		munmap((void *)stream->header, sizeof *stream->header);
	stream->header = NULL;
}

static uint32_t load(const struct trace_packet *header, size_t offset)
{
	return __atomic_load_n((const uint32_t *)((const char *)header + offset), __ATOMIC_ACQUIRE);
}

static enum send_result send_records(struct spooled_stream *stream, struct sender *sender,
				     size_t left)
{
	/* One record may be larger than a chunk should be. */
	for (size_t size = MIN(left, chunker_preferred_bytes(stream->chunker));; size = left) {
		g_byte_array_set_size(sender->records, size);
		if (pread(descriptor(stream), sender->records->data, size,
			  stream->packet + stream->taken) != (ssize_t)size)
			return SEND_DAMAGED;
		size_t taken = forward(stream, sender, size, false);

		stream->taken += taken;
		if (taken)
			return SEND_MORE;
		if (size == left)
			return SEND_DAMAGED;
	}
}

static enum send_result send_next(struct spooled_stream *stream, struct sender *sender)
{
	if (!map_header(stream))
		return SEND_CAUGHT_UP;
	/*
	 * Loads the state before the length, so that the length is final if the packet is closed.
	 */
	uint32_t state = load(stream->header, offsetof(struct trace_packet, state));
	uint32_t content = load(stream->header, offsetof(struct trace_packet, content_bits)) / 8;
	uint32_t size = stream->header->packet_bits / 8;

	if (content > MAX(stream->taken, sizeof *stream->header)) {
		if (content > TRACE_MAX_PACKET_BYTES)
			return SEND_DAMAGED;
		if (!stream->taken) {
			stream->taken = sizeof *stream->header;
			stream->ticks = stream->header->begin_ticks;
			stream->file_number = stream->header->stream;
		}
		enum send_result result = send_records(stream, sender, content - stream->taken);

		/* Chasing a busy writer would make many small chunks. */
		if (result == SEND_MORE && stream->taken == content && state == PACKET_OPEN)
			return SEND_CAUGHT_UP;
		return result;
	}
	if (state == PACKET_OPEN)
		return SEND_CAUGHT_UP;
	if (state != PACKET_CONTINUED)
		return SEND_ENDED;
	if (size < sizeof *stream->header)
		return SEND_DAMAGED;
	unmap_header(stream);
	if (fallocate(descriptor(stream), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
		      stream->packet, size) == 0)
		sender->freed_bytes += size;
	stream->packet += size;
	stream->taken = 0;
	return SEND_MORE;
}

/* The recorder locks the file before its first record, and its mapping keeps the lock. */
static bool is_abandoned(struct spooled_stream *stream)
{
	return stream->chunks && flock(descriptor(stream), LOCK_EX | LOCK_NB) == 0;
}

static void send_last_chunk(struct spooled_stream *stream, struct sender *sender)
{
	g_autofree char *folder = g_path_get_dirname(stream->path);

	if (!chunker_last_counts(stream->chunker, folder, stream->file_number, stream->ticks,
				 sender->records))
		sender->shm->session_losses |= SESSION_DAMAGED;
	forward(stream, sender, sender->records->len, true);
}

static void end_stream(struct spooled_stream *stream, struct sender *sender)
{
	struct stat facts;

	if (stream->chunks)
		send_last_chunk(stream, sender);
	unmap_header(stream);
	if (stat(stream->path, &facts) == 0 && unlink(stream->path) == 0)
		sender->freed_bytes += MAX(facts.st_size - stream->packet, 0);
	if (stream->fd >= 0)
		close(stream->fd);
	chunker_free(stream->chunker);
	g_free(stream->path);
	g_free(stream);
}

bool spooled_stream_send(struct spooled_stream *stream, struct sender *sender)
{
	enum send_result result = SEND_MORE;

	for (int i = 0; i < CHUNKS_PER_ROUND && result == SEND_MORE; i++)
		result = send_next(stream, sender);
	if (result == SEND_MORE)
		sender->unsent_since_ns = MIN(sender->unsent_since_ns,
					      chunker_unix_ns(stream->chunker, stream->ticks));
	if (result == SEND_DAMAGED)
		sender->shm->session_losses |= SESSION_DAMAGED;
	if (sender->is_final && result != SEND_ENDED && stream->chunks && !is_abandoned(stream))
		sender->shm->session_losses |= SESSION_OUTLIVED;
	if (result >= SEND_ENDED || sender->is_final ||
	    (result == SEND_CAUGHT_UP && stream->abandoned)) {
		end_stream(stream, sender);
		return false;
	}
	if (sender->now_ns - stream->active_ns > ABANDONMENT_CHECK_NS) {
		stream->active_ns = sender->now_ns;
		stream->abandoned = is_abandoned(stream);
	}
	if (stream->fd >= 0) {
		close(stream->fd);
		stream->fd = -1;
	}
	return true;
}
