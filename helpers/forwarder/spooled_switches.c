/* Sends a switch file's blocks as they come, and frees their space. */
#include <limits.h>
#include <string.h>

#include "common/format/switch_file.h"
#include "helpers/forwarder/forwarder.h"
#include "helpers/forwarder/packed_events.h"

struct spooled_switches {
	char *path;
	int fd;
	uint32_t number;           /* among the forwarder's */
	struct switch_header sent; /* as in the last event */
	uint32_t deleted_parts;
};

struct spooled_switches *spooled_switches_open(const char *recording, uint32_t number,
					       struct forwarder *forwarder)
{
	struct spooled_switches file = { .fd = switch_file_open(recording, number, O_RDONLY) };

	if (file.fd < 0)
		return NULL;
	if (!switch_file_header(file.fd, &file.sent)) {
		close(file.fd);
		return NULL;
	}
	file.path = g_strdup_printf("%s/" SWITCH_FILE_PREFIX "%u", recording, number);
	file.number = forwarder->switch_files++;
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

/* Returns how many bytes it could read. */
static size_t read_parts(const struct spooled_switches *file, uint8_t *to, size_t size,
			 uint64_t offset)
{
	char path[PATH_MAX];
	size_t done = 0;

	for (ssize_t got = 1; got > 0 && done < size; done += MAX(got, 0)) {
		uint32_t part = (offset + done) / SWITCH_PART_BYTES;
		int fd = open(spool_part_path(path, sizeof path, file->path, part), O_RDONLY);

		if (fd < 0)
			break;
		got = pread(fd, to + done, size - done, (offset + done) % SWITCH_PART_BYTES);
		close(fd);
	}
	return done;
}

/* Returns whether there is more to send. */
static bool send_blocks(struct spooled_switches *file, const struct switch_header *header,
			bool has_ended, const struct forwarder *forwarder)
{
	struct packed_switches message;
	uint64_t offset = file->sent.file_bytes;
	uint64_t waiting = header->file_bytes - offset;
	size_t got = read_parts(file, message.blocks, MIN(waiting, sizeof message.blocks), offset);
	size_t size = bytes_of_whole_blocks(message.blocks, got);

	/* The header's until_ticks is true for the reader only once all blocks have been sent. */
	if (size == waiting)
		file->sent = *header;
	file->sent.file_bytes = offset + size;
	file->sent.checksum = switch_header_checksum(&file->sent);
	message.header = file->sent;
	lttng_ust_tracepoint(ctrace_packed, switches, forwarder, file->number,
			     has_ended && size == waiting, (const uint64_t *)&message,
			     (sizeof message.header + size) / 8);
	forwarder->shm->heartbeat++;
	return size && size < waiting;
}

static void delete_sent_parts(struct spooled_switches *file, struct forwarder *forwarder)
{
	char path[PATH_MAX];

	while (file->deleted_parts + 1 < file->sent.file_bytes / SWITCH_PART_BYTES)
		forwarder_delete(forwarder, spool_part_path(path, sizeof path, file->path,
							    ++file->deleted_parts));
}

bool spooled_switches_send(struct spooled_switches *file, struct forwarder *forwarder)
{
	bool has_ended = !switch_file_is_live(file->fd);
	struct switch_header header;

	if (switch_file_header(file->fd, &header) &&
	    (has_ended || header.checksum != file->sent.checksum))
		while (send_blocks(file, &header, has_ended, forwarder))
			continue;
	delete_sent_parts(file, forwarder);
	if (!has_ended)
		return true;
	close(file->fd);
	g_free(file->path);
	g_free(file);
	return false;
}
