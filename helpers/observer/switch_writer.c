#include "helpers/observer/switch_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/format/session_shm.h"
#include "runtime/session/recording.h"
#include "runtime/session/room.h"

enum {
	FIRST_BLOCK_CAPACITY = 8
};

/* Returns -1 on failure. */
static int descriptor_of(struct switch_writer *writer, uint32_t part)
{
	char path[2 * sizeof writer->name];

	if (!part)
		return writer->fd;
	if (part != writer->part) {
		if (writer->part)
			close(writer->part_fd);
		writer->part_fd = open(spool_part_path(path, sizeof path, writer->name, part),
				       O_WRONLY | O_CREAT | O_NOFOLLOW, 0600);
		writer->part = part;
	}
	return writer->part_fd;
}

static bool put(struct switch_writer *writer, const void *bytes, size_t size, uint64_t offset)
{
	uint64_t part_bytes = writer->is_forwarded ? SWITCH_PART_BYTES : UINT64_MAX;

	for (size_t done = 0, piece; done < size; done += piece) {
		uint64_t at = (offset + done) % part_bytes;

		errno = ENOSPC; /* for a short write */
		piece = MIN(size - done, part_bytes - at);

		int fd = descriptor_of(writer, (offset + done) / part_bytes);

		if (fd < 0 ||
		    pwrite(fd, (const char *)bytes + done, piece, (off_t)at) != (ssize_t)piece) {
			writer->header.losses |= loss_of_errno(errno);
			return false;
		}
	}
	return true;
}

int switch_writer_open(struct switch_writer *writer, uint32_t number, struct error *error)
{
	do {
		snprintf(writer->name, sizeof writer->name, SWITCH_FILE_PREFIX "%u", number++);
		writer->fd = open(writer->name, O_WRONLY | O_CREAT | O_EXCL, 0600);
	} while (writer->fd < 0 && errno == EEXIST);
	writer->header.magic = SWITCH_MAGIC;
	writer->header.file_bytes = sizeof writer->header;
	if (writer->fd < 0 || flock(writer->fd, LOCK_EX) < 0)
		return error_set(error, errno, "cannot create the file of context switches");
	if (writer->is_summed) {
		writer->header.file_bytes += sizeof(struct switch_gap);
		put(writer, &(struct switch_gap){ .end = writer->header.file_bytes },
		    sizeof(struct switch_gap), sizeof writer->header);
	}
	switch_writer_commit(writer, 0);
	if (writer->header.losses)
		return error_set(error, errno, "cannot write the file of context switches");
	return 0;
}

/* Blocks double in size, so that both quiet and busy threads take few bytes and few blocks. */
static void begin_block(struct switch_writer *writer, struct switch_chain *chain, uint32_t waiting)
{
	struct switch_block *block = &chain->block;

	block->capacity =
		switch_blocks_stand_alone(writer)
			? MIN(waiting, SENT_BLOCK_CAPACITY)
			: MIN(MAX(2 * block->capacity, FIRST_BLOCK_CAPACITY), SWITCH_MAX_CAPACITY);
	block->count = 0;
	block->checksum = switch_block_checksum(block);

	uint64_t bytes = sizeof *block + block->capacity * sizeof(uint64_t);

	chain->offset = writer->header.file_bytes;
	if (!room_claim(writer->status, bytes, writer->max_size))
		writer->header.losses |= LOSS_MAX_SIZE;
}

static uint32_t fill_block(struct switch_writer *writer, struct switch_chain *chain,
			   const uint64_t *changes, uint32_t count)
{
	struct switch_block *block = &chain->block;
	uint64_t start = chain->offset + sizeof *block;
	uint64_t offset = start + block->count * sizeof *changes;

	count = MIN(count, block->capacity - block->count);
	block->count += count;
	for (uint32_t i = 0; i < count; i++)
		block->checksum = switch_checksum_add(block->checksum, changes[i]);
	if (put(writer, changes, count * sizeof *changes, offset) &&
	    put(writer, block, sizeof *block, chain->offset))
		writer->header.file_bytes =
			MAX(writer->header.file_bytes, start + block->capacity * sizeof *changes);
	return count;
}

void switch_writer_append(struct switch_writer *writer, struct switch_chain *chain,
			  const uint64_t *changes, uint32_t count)
{
	for (uint32_t done = 0; done < count && !writer->header.losses;) {
		if (chain->block.count == chain->block.capacity)
			begin_block(writer, chain, count - done);
		else
			done += fill_block(writer, chain, changes + done, count - done);
	}
}

void switch_writer_commit(struct switch_writer *writer, uint64_t until_ticks)
{
	if (!writer->header.losses)
		writer->header.until_ticks = until_ticks;
	writer->header.checksum = switch_header_checksum(&writer->header);
	put(writer, &writer->header, sizeof writer->header, 0);
}
