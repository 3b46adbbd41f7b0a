#include "runtime/store/stream_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/uio.h>

#include "runtime/session/packet.h"
#include "runtime/store/files.h"
#include "runtime/store/process.h"
#include "runtime/sys/kernel.h"

enum {
	PAGE = MACHINE_PAGE_BYTES
};

static long open_file(uint32_t number, int flags)
{
	return files_open(TRACE_STREAM_PREFIX, number, flags);
}

/*
 * Each page is a valid packet, so the file stays valid wherever a kill or a full disk stops the
 * write. Writing also allocates the disk space: a store to a mapping without it raises SIGBUS.
 */
static long append_unused_pages(long fd, uint32_t number, uint64_t offset, size_t bytes)
{
	static const char zeros[PAGE - sizeof(struct trace_packet)];
	struct trace_packet header = packet_unused(number, PAGE);
	struct iovec parts[STREAM_MAX_PACKET_BYTES / PAGE * 2];

	for (size_t page = 0; page < bytes / PAGE; page++) {
		parts[2 * page] = (struct iovec){ &header, sizeof header };
		parts[2 * page + 1] = (struct iovec){ (void *)zeros, sizeof zeros };
	}
	return kernel_call(SYS_pwritev, fd, parts, bytes / PAGE * 2, offset);
}

/* Returns how many bytes it added and mapped, or a negative errno value. */
static long extend_file(uint32_t number, uint64_t offset, size_t needed, size_t bytes,
			struct trace_packet **packet)
{
	uint64_t limit = kernel_file_size_limit() / PAGE * PAGE;

	if (offset + needed > limit)
		return -EFBIG;

	long fd = open_file(number, offset ? 0 : O_CREAT | O_EXCL);

	if (fd < 0)
		return fd;
	/* The mapping keeps this lock, which tells `record` not to cut the file under us. */
	kernel_call(SYS_flock, fd, LOCK_SH | LOCK_NB);

	long result = kernel_call(SYS_lseek, fd, 0, SEEK_END) != (long)offset
			      ? -ENOENT
			      : append_unused_pages(fd, number, offset, MIN(bytes, limit - offset));

	if (result >= 0 && (size_t)result < needed)
		result = -ENOSPC;
	else if (result >= 0 &&
		 !(*packet = kernel_map(result / PAGE * PAGE, MAP_SHARED, (int)fd, offset)))
		result = -ENOMEM;
	if (result < 0 && result != -ENOENT)
		kernel_call(SYS_ftruncate, fd, offset);
	else if (result % PAGE > 0)
		kernel_call(SYS_ftruncate, fd, offset + result / PAGE * PAGE);
	kernel_call(SYS_close, fd);
	return result < 0 ? result : result / PAGE * PAGE;
}

/* Packets double in size, so that a program with thousands of quiet threads takes little. */
static enum trace_loss begin_packet(struct stream *stream, size_t needed, uint64_t ticks)
{
	struct trace_status *status = process.recording.status;
	struct trace_packet *old = stream->packet;
	struct trace_packet *packet = NULL;
	uint64_t offset = stream->file.offset + stream->mapped_bytes;
	size_t wanted = stream->file.is_busy ? STREAM_MAX_PACKET_BYTES : offset;

	if (stream->file.final_bytes)
		wanted = MIN(wanted,
			     stream->file.final_bytes - MIN(offset, stream->file.final_bytes));

	size_t claimed =
		files_claim_room(needed, MAX(needed, MIN(wanted, STREAM_MAX_PACKET_BYTES)));

	if (!claimed)
		return LOSS_MAX_SIZE;

	uint32_t number = old ? old->stream
			      : __atomic_fetch_add(&status->streams_claimed, 1, __ATOMIC_RELAXED);
	long bytes = extend_file(number, offset, needed, claimed, &packet);

	files_return_room(claimed - MAX(bytes, 0));
	if (bytes <= 0)
		return loss_of_errno((int)-bytes);
	kernel_call(SYS_madvise, packet, bytes, MADV_POPULATE_WRITE);
	packet->sequence = old ? old->sequence + 1 : 0;
	packet->packet_bits = bytes * 8;
	packet->begin_ticks = ticks;
	if (old)
		packet_seal(old, PACKET_CONTINUED);
	else
		__atomic_fetch_add(&status->streams_created, 1, __ATOMIC_RELAXED);
	kernel_free(old, stream->mapped_bytes);
	stream->packet = packet;
	stream->packet_bytes = stream->mapped_bytes = bytes;
	stream->last_ticks = ticks;
	stream->file.offset = offset;
	return 0;
}

static uint64_t end_file(struct stream *stream, enum trace_packet_state state)
{
	size_t bytes = stream->mapped_bytes;
	uint64_t size = stream->file.offset + bytes;

	if (!stream->packet)
		return 0;

	long fd = open_file(stream->packet->stream, 0);

	packet_seal(stream->packet, state);
	if (fd >= 0 &&
	    kernel_call(SYS_lseek, fd, 0, SEEK_END) == (long)(stream->file.offset + bytes)) {
		size_t kept = packet_shrink(stream->packet);

		if (kept < bytes &&
		    kernel_call(SYS_ftruncate, fd, stream->file.offset + kept) == 0) {
			files_return_room(bytes - kept);
			size -= bytes - kept;
		}
	}
	if (fd >= 0)
		kernel_call(SYS_close, fd);
	kernel_free(stream->packet, bytes);
	*stream = (struct stream){ .last_ticks = stream->last_ticks };
	return size;
}

uint64_t stream_file_finish(struct stream *stream)
{
	return end_file(stream, PACKET_LAST);
}

static void stop(struct stream *stream)
{
	end_file(stream, PACKET_STOPPED);
}

static void next_packet(struct stream *stream, size_t bytes, uint64_t ticks)
{
	enum trace_loss loss = begin_packet(stream, roundup(bytes, PAGE), ticks);

	if (loss)
		stream_stop(stream, loss);
}

static void move(struct stream *stream)
{
	struct trace_packet *old = stream->packet;
	size_t bytes = stream->mapped_bytes;
	long fd = open_file(old->stream, 0);

	stream->packet =
		fd < 0 ? NULL : kernel_map(bytes, MAP_SHARED, (int)fd, stream->file.offset);
	if (fd >= 0) {
		kernel_call(SYS_flock, fd, LOCK_SH | LOCK_NB);
		kernel_call(SYS_close, fd);
	}
	if (!stream->packet) {
		process_lose(fd < 0 ? loss_of_errno((int)-fd) : LOSS_NO_MEMORY);
		packet_seal(old, PACKET_STOPPED);
		*stream = (struct stream){ .last_ticks = stream->last_ticks, .stopped = true };
	}
	kernel_replace(old, bytes);
}

const struct stream_storage stream_file_storage = { next_packet, stop, move };
