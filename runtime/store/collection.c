#include "runtime/store/collection.h"

#include <string.h>

#include "runtime/session/packet.h"
#include "runtime/store/process.h"
#include "runtime/sys/clock.h"
#include "runtime/sys/kernel.h"

enum {
	/* Packets start small and double, so that a quiet thread takes little of the limit. */
	FIRST_PACKET_BYTES = 512,
	LARGEST_PACKET_BYTES = 64 << 10,
	/* With less left, the packets would be too small to be of use. */
	MIN_LEFT_BYTES = 1024,
	ENTRY_RECORD_BYTES = 4,
};

_Static_assert(sizeof(struct collected_packet) + sizeof(void *) <= sizeof(struct trace_packet),
	       "the room kept for a packet must hold its copy");

/* It means something only while wipe_on_fork.collection is not 0. */
static struct collection *current;

static size_t left_bytes(void)
{
	return current->limit_bytes - MIN(current->taken_bytes, current->limit_bytes);
}

/* The memory starts as zeros. It has room, since room is kept for each buffer in advance. */
static void *append(size_t bytes, size_t min_taken_bytes)
{
	void *room = current->memory + current->used_bytes;

	bytes = roundup(bytes, sizeof(void *));
	current->used_bytes += bytes;
	current->taken_bytes += MAX(bytes, min_taken_bytes);
	return room;
}

static void copy_packet(struct collected_thread *thread)
{
	const struct trace_packet *packet = thread->buffer;
	struct packet_progress progress = packet_read_progress(packet);
	size_t bytes = progress.content_bytes - sizeof *packet;
	struct collected_packet *copy =
		append(sizeof *copy + bytes, progress.calls * current->call_bytes);

	current->taken_bytes -= thread->buffer_bytes;
	copy->begin_ticks = packet->begin_ticks;
	copy->bytes = bytes;
	memcpy(copy->records, packet + 1, bytes);
	*(thread->last ? &thread->last->next : &thread->first) = copy;
	thread->last = copy;
	thread->buffer = NULL;
}

void collection_open(struct collection *collection)
{
	/* Not wiped by a fork, so a child never repeats a number that its thread has seen. */
	static uint32_t collections;

	current = collection;
	current->begin_ticks = clock_checked_ticks();
	__atomic_store_n(&wipe_on_fork.collection, ++collections, __ATOMIC_RELEASE);
}

void collection_close(void)
{
	if (!wipe_on_fork.collection)
		return;
	current->end_ticks = clock_checked_ticks();
	for (struct collected_thread *each = current->first; each; each = each->next)
		if (each->buffer)
			copy_packet(each);
	/* Release: a thread that sees this unmaps its buffer. */
	__atomic_store_n(&wipe_on_fork.collection, 0, __ATOMIC_RELEASE);
}

/* When the collection is full, it ends for all threads at the same moment. */
static bool has_room_or_close(size_t bytes)
{
	if (left_bytes() >= bytes + MIN_LEFT_BYTES)
		return true;
	current->is_full = true;
	collection_close();
	process_advance_generation();
	return false;
}

/* Returns false if the stream's collection has ended. */
static bool end_packet(struct stream *stream)
{
	if (stream->memory.collection != wipe_on_fork.collection)
		return false;
	if (stream->packet)
		copy_packet(stream->memory.thread);
	return true;
}

static void drop_buffer(struct stream *stream)
{
	kernel_free(stream->packet, stream->mapped_bytes);
	stream->packet = NULL;
	stream->mapped_bytes = 0;
}

static bool make_buffer(struct stream *stream, size_t bytes)
{
	if (stream->packet && bytes <= stream->mapped_bytes)
		return true;
	drop_buffer(stream);
	bytes = MAX(bytes, LARGEST_PACKET_BYTES);
	stream->packet = kernel_allocate(bytes);
	if (stream->packet)
		stream->mapped_bytes = bytes;
	else
		process_lose(LOSS_NO_MEMORY);
	return stream->packet;
}

static void add_thread(struct stream *stream, bool begins_stream)
{
	struct collected_thread *thread = append(sizeof *thread, 0);

	thread->first_in_stream = begins_stream ? thread : stream->memory.thread->first_in_stream;
	*(current->last ? &current->last->next : &current->first) = thread;
	current->last = stream->memory.thread = thread;
	stream->modes = current->modes;
	stream->omits_captions = current->omits_captions;
	stream->takes_inspections = true;
	stream->packet_bytes = FIRST_PACKET_BYTES / 2;
}

/* No packet is so large that its calls alone could take more than is left. */
static void begin_packet(struct stream *stream, size_t needed, uint64_t ticks)
{
	size_t affordable = left_bytes() / current->call_bytes * ENTRY_RECORD_BYTES;
	size_t wanted = MIN(2 * stream->packet_bytes, LARGEST_PACKET_BYTES);

	stream->packet_bytes = MAX(needed, MIN(wanted, affordable));
	current->taken_bytes += stream->packet_bytes;
	*stream->packet = packet_empty(stream->packet_bytes);
	stream->packet->begin_ticks = stream->last_ticks = ticks;
	stream->memory.thread->buffer = stream->packet;
	stream->memory.thread->buffer_bytes = stream->packet_bytes;
}

static void next_packet(struct stream *stream, size_t bytes, uint64_t ticks)
{
	bool is_first = !stream->packet;

	process_lock();
	if (end_packet(stream) && has_room_or_close(bytes) && make_buffer(stream, bytes)) {
		if (!stream->has_thread)
			add_thread(stream, is_first);
		begin_packet(stream, bytes, ticks);
	} else {
		drop_buffer(stream);
		stream->stopped = true;
	}
	process_unlock();
}

static void stop(struct stream *stream, enum trace_loss loss)
{
	(void)loss;
	process_lock();
	end_packet(stream);
	process_unlock();
	drop_buffer(stream);
}

static void move(struct stream *stream)
{
	struct trace_packet *packet = kernel_allocate(stream->mapped_bytes);

	process_lock();
	if (packet) {
		memcpy(packet, stream->packet, stream->packet_bytes);
		if (stream->memory.collection == wipe_on_fork.collection)
			stream->memory.thread->buffer = packet;
	} else {
		process_lose(LOSS_NO_MEMORY);
		end_packet(stream);
		stream->mapped_bytes = 0;
		stream->stopped = true;
	}
	stream->packet = packet;
	process_unlock();
}

static void free_moved(struct trace_packet *packet, size_t mapped_bytes)
{
	kernel_free(packet, mapped_bytes);
}

const struct stream_storage collection_storage = { next_packet, stop, move, free_moved };

void collection_rename_thread(const struct stream *stream, const char name[16])
{
	process_lock();
	if (stream->memory.collection == wipe_on_fork.collection && stream->memory.thread &&
	    stream->has_thread)
		memcpy(stream->memory.thread->name, name, sizeof stream->memory.thread->name);
	process_unlock();
}
