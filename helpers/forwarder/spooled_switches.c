/* Sends a switch file's blocks as they come, and frees their space. */
#include <string.h>

#include "common/format/switch_file.h"
#include "helpers/forwarder/packed_events.h"
#include "helpers/forwarder/sender.h"

enum {
	/*
	 * Space is freed in this unit, a multiple of any page size. The first unit holds the
	 * header, and stays.
	 */
	HOLE_BYTES = 64 << 10
};

struct spooled_switches {
	int fd;
	uint32_t number;           /* among the sender's */
	struct switch_header sent; /* as in the last event */
	uint64_t freed_until;
};

struct spooled_switches *spooled_switches_open(const char *recording, uint32_t number,
					       struct sender *sender)
{
	struct spooled_switches file = { .fd = switch_file_open(recording, number, O_RDWR),
					 .freed_until = HOLE_BYTES };

	if (file.fd < 0)
		return NULL;
	if (!switch_file_header(file.fd, &file.sent)) {
		close(file.fd);
		return NULL;
	}
	file.number = sender->switch_files++;
	file.sent.file_bytes = sizeof file.sent;
	file.sent.until_ticks = 0;
	return g_memdup2(&file, sizeof file);
}

static size_t bytes_of_whole_blocks(const uint8_t *blocks, size_t size)
{
	size_t whole = 0;

	for (struct switch_block block; size - whole >= sizeof block;) {
		memcpy(&block, blocks + whole, sizeof block);

		size_t bytes = sizeof block + block.capacity * sizeof(uint64_t);

		if (bytes > size - whole)
			break;
		whole += bytes;
	}
	return whole;
}

/* Returns whether there is more to send. */
static bool send_blocks(struct spooled_switches *file, const struct switch_header *header,
			bool has_ended, const struct sender *sender)
{
	struct packed_switches message;
	uint64_t offset = file->sent.file_bytes;
	uint64_t waiting = header->file_bytes - offset;
	ssize_t got =
		pread(file->fd, message.blocks, MIN(waiting, sizeof message.blocks), (off_t)offset);
	size_t size = bytes_of_whole_blocks(message.blocks, MAX(got, 0));

	/* The header's until_ticks is true for the reader only once all blocks have been sent. */
	if (size == waiting)
		file->sent = *header;
	file->sent.file_bytes = offset + size;
	file->sent.checksum = switch_header_checksum(&file->sent);
	message.header = file->sent;
	lttng_ust_tracepoint(ctrace_packed, switches, sender->id, file->number,
			     has_ended && size == waiting, (const uint64_t *)&message,
			     (sizeof message.header + size) / 8);
	sender->shm->heartbeat++;
	return size && size < waiting;
}

static uint64_t free_space(struct spooled_switches *file)
{
	uint64_t end = file->sent.file_bytes / HOLE_BYTES * HOLE_BYTES;
	uint64_t size = end - MIN(file->freed_until, end);

	if (!size || fallocate(file->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
			       (off_t)file->freed_until, (off_t)size) != 0)
		return 0;
	file->freed_until = end;
	return size;
}

bool spooled_switches_send(struct spooled_switches *file, struct sender *sender)
{
	bool has_ended = !switch_file_is_live(file->fd);
	struct switch_header header;

	if (switch_file_header(file->fd, &header) &&
	    (has_ended || header.checksum != file->sent.checksum))
		while (send_blocks(file, &header, has_ended, sender))
			continue;
	sender->freed_bytes += free_space(file);
	if (!has_ended)
		return true;
	close(file->fd);
	g_free(file);
	return false;
}
