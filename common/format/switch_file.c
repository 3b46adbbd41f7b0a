#include "common/format/switch_file.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "common/format/clock.h"

enum {
	READ_TRIES = 2, /* a read may fall in the middle of the observer's write */
	MAX_AWAIT_MS = 500
};

bool switch_header_is_valid(const struct switch_header *header)
{
	return header->magic == SWITCH_MAGIC &&
	       header->checksum == switch_header_checksum(header) &&
	       clock_is_valid(&header->clock, header->until_ticks);
}

bool switch_block_is_valid(const struct switch_block *block)
{
	return block->count && block->count <= block->capacity &&
	       block->capacity <= SWITCH_MAX_CAPACITY;
}

bool switch_changes_are_valid(const struct switch_changes *read, const struct trace_clock *clock)
{
	uint64_t checksum = switch_block_checksum(&read->block);
	uint64_t last_ticks = 0;

	for (uint32_t i = 0; i < read->block.count; i++) {
		if (read->changes[i] >> SWITCH_STATE_BITS < last_ticks)
			return false;
		last_ticks = read->changes[i] >> SWITCH_STATE_BITS;
		checksum = switch_checksum_add(checksum, read->changes[i]);
	}
	return checksum == read->block.checksum && clock_is_valid(clock, last_ticks);
}

int switch_file_open(const char *folder, uint32_t number, int access)
{
	char path[PATH_MAX];

	snprintf(path, sizeof path, "%s/" SWITCH_FILE_PREFIX "%u", folder, number);
	return open(path, access | O_CLOEXEC | O_NONBLOCK);
}

bool switch_file_next(DIR *folder, uint32_t *number)
{
	const size_t length = strlen(SWITCH_FILE_PREFIX);

	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		char *end;

		if (strncmp(entry->d_name, SWITCH_FILE_PREFIX, length) != 0)
			continue;
		*number = strtoul(entry->d_name + length, &end, 10);
		if (!*end)
			return true;
	}
	return false;
}

bool switch_file_is_live(int fd)
{
	return fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) < 0;
}

bool switch_file_header(int fd, struct switch_header *header)
{
	for (int i = 0; i < READ_TRIES; i++)
		if (pread(fd, header, sizeof *header, 0) == sizeof *header &&
		    switch_header_is_valid(header))
			return true;
	return false;
}

static bool try_block(int fd, uint64_t offset, const struct trace_clock *clock,
		      struct switch_changes *into)
{
	struct switch_block *block = &into->block;

	if (pread(fd, block, sizeof *block, (off_t)offset) != sizeof *block ||
	    !switch_block_is_valid(block))
		return false;

	ssize_t bytes = block->count * sizeof *into->changes;

	return pread(fd, into->changes, bytes, (off_t)(offset + sizeof *block)) == bytes &&
	       switch_changes_are_valid(into, clock);
}

bool switch_file_block(int fd, uint64_t offset, const struct trace_clock *clock,
		       struct switch_changes *into)
{
	for (int i = 0; i < READ_TRIES; i++)
		if (try_block(fd, offset, clock, into))
			return true;
	return false;
}

uint64_t switch_file_gap_end(int fd)
{
	const size_t offset = sizeof(struct switch_header);
	struct switch_gap gap;

	return pread(fd, &gap, sizeof gap, offset) == sizeof gap && !gap.zero &&
			       gap.end >= offset + sizeof gap
		       ? gap.end
		       : 0;
}

/* The first update may have been under way already, so it takes two. */
static void await_updates(int fd, int *waited_ms)
{
	struct switch_header header;
	uint64_t until_ticks = 0;

	for (int seen = 0; *waited_ms < MAX_AWAIT_MS && switch_file_is_live(fd) &&
			   switch_file_header(fd, &header);
	     ++*waited_ms) {
		if (header.until_ticks != until_ticks && seen++ == 2)
			return;
		until_ticks = header.until_ticks;
		poll(NULL, 0, 1);
	}
}

void switch_files_await(const char *folder)
{
	DIR *entries = opendir(folder);
	int waited_ms = 0;

	for (uint32_t number; switch_file_next(entries, &number);) {
		int fd = switch_file_open(folder, number, O_RDONLY);

		if (fd >= 0) {
			await_updates(fd, &waited_ms);
			close(fd);
		}
	}
	if (entries)
		closedir(entries);
}
