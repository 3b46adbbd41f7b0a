#include "converters/core/switch_index.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "converters/core/array.h"
#include "converters/core/clock.h"

enum {
	TRIES = 2, /* a read may fall in the middle of the observer's write */
	PATIENCE_MS = 500
};

#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

static int open_file(const char *folder, uint32_t number)
{
	char path[PATH_MAX];

	snprintf(path, sizeof path, "%s/" SWITCH_FILE_PREFIX "%u", folder, number);
	return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

static bool next_number(DIR *folder, uint32_t *number)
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

static bool is_live(int fd)
{
	return fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) < 0;
}

static bool read_header(int fd, struct switch_header *header)
{
	for (int i = 0; i < TRIES; i++)
		if (pread(fd, header, sizeof *header, 0) == sizeof *header &&
		    header->magic == SWITCH_MAGIC &&
		    header->checksum == switch_header_checksum(header))
			return clock_is_sound(&header->clock, header->until_ticks);
	return false;
}

static bool try_block(int fd, uint64_t offset, const struct trace_clock *clock,
		      struct switch_changes *into)
{
	const struct switch_block *block = &into->block;

	if (pread(fd, &into->block, sizeof *block, (off_t)offset) != sizeof *block ||
	    !block->count || block->count > block->capacity ||
	    block->capacity > SWITCH_MAX_CAPACITY)
		return false;

	ssize_t bytes = block->count * sizeof *into->changes;
	uint64_t checksum = switch_block_checksum(block);
	uint64_t last_ticks = 0;

	if (pread(fd, into->changes, bytes, (off_t)(offset + sizeof *block)) != bytes)
		return false;
	for (uint32_t i = 0; i < block->count; i++) {
		if (into->changes[i] >> SWITCH_STATE_BITS < last_ticks)
			return false;
		last_ticks = into->changes[i] >> SWITCH_STATE_BITS;
		checksum = switch_checksum_add(checksum, into->changes[i]);
	}
	return checksum == block->checksum && clock_is_sound(clock, last_ticks);
}

static bool read_block(int fd, uint64_t offset, const struct trace_clock *clock,
		       struct switch_changes *into)
{
	for (int i = 0; i < TRIES; i++)
		if (try_block(fd, offset, clock, into))
			return true;
	return false;
}

static bool list_blocks(struct switch_index *index, int fd, const struct switch_header *header)
{
	struct switch_changes read;

	for (uint64_t offset = sizeof *header; offset < header->file_bytes;
	     offset += sizeof read.block + read.block.capacity * sizeof *read.changes) {
		if (!read_block(fd, offset, &header->clock, &read) ||
		    !array_make_room(&index->places, index->place_count, sizeof *index->places))
			return false;
		index->places[index->place_count++] = (struct switch_place){
			read.block.pid, read.block.tid, index->file_count,
			clock_unix_ns(&header->clock, read.changes[0] >> SWITCH_STATE_BITS), offset
		};
	}
	return true;
}

static void add_file(struct switch_index *index, uint32_t number)
{
	int fd = open_file(index->folder, number);
	struct switch_file file = { .number = number, .is_live = is_live(fd) };
	bool is_listed = read_header(fd, &file.header) &&
			 array_make_room(&index->files, index->file_count, sizeof file);

	file.is_damaged = !is_listed || !list_blocks(index, fd, &file.header);
	if (is_listed)
		index->files[index->file_count++] = file;
	if (file.is_damaged)
		run_warn(index->run, "%s/" SWITCH_FILE_PREFIX "%u is damaged, or cannot be read",
			 index->folder, number);
	if (fd >= 0)
		close(fd);
}

static int compare_threads(const struct switch_place *a, const struct switch_place *b)
{
	return a->pid != b->pid ? COMPARE(a->pid, b->pid) : COMPARE(a->tid, b->tid);
}

static int compare_places(const void *left, const void *right)
{
	const struct switch_place *a = left, *b = right;
	int order = compare_threads(a, b);

	if (!order)
		order = COMPARE(a->first_unix_ns, b->first_unix_ns);
	return order ? order : COMPARE(a->offset, b->offset);
}

void switch_index_build(struct switch_index *index)
{
	DIR *folder = opendir(index->folder);

	for (uint32_t number; next_number(folder, &number);)
		add_file(index, number);
	if (folder)
		closedir(folder);
	if (index->places)
		qsort(index->places, index->place_count, sizeof *index->places, compare_places);
}

void switch_index_clear(struct switch_index *index)
{
	free(index->files);
	free(index->places);
}

const struct switch_place *switch_index_find(const struct switch_index *index, uint32_t pid,
					     uint32_t tid, int64_t unix_ns)
{
	const struct switch_place wanted = { pid, tid, 0, unix_ns, UINT64_MAX };
	uint32_t after = 0;

	for (uint32_t end = index->place_count; after < end;) {
		uint32_t middle = after + (end - after) / 2;

		if (compare_places(&index->places[middle], &wanted) < 0)
			after = middle + 1;
		else
			end = middle;
	}
	if (after > 0 && compare_threads(&index->places[after - 1], &wanted) == 0)
		return &index->places[after - 1];
	if (after < index->place_count && compare_threads(&index->places[after], &wanted) == 0)
		return &index->places[after];
	return NULL;
}

const struct switch_place *switch_index_next(const struct switch_index *index,
					     const struct switch_place *place)
{
	const struct switch_place *end = index->places + index->place_count;

	for (const struct switch_place *next = place + 1;
	     next < end && compare_threads(next, place) == 0; next++)
		if (next->file == place->file)
			return next;
	return NULL;
}

bool switch_index_read(const struct switch_index *index, const struct switch_place *place,
		       struct switch_changes *into)
{
	const struct switch_file *file = &index->files[place->file];
	int fd = open_file(index->folder, file->number);
	bool is_sound = read_block(fd, place->offset, &file->header.clock, into);

	if (fd >= 0)
		close(fd);
	return is_sound;
}

/* The first update may have been under way already, so it takes two. */
static void await_updates(int fd, int *waited_ms)
{
	struct switch_header header;
	uint64_t until_ticks = 0;

	for (int seen = 0; *waited_ms < PATIENCE_MS && is_live(fd) && read_header(fd, &header);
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

	for (uint32_t number; next_number(entries, &number);) {
		int fd = open_file(folder, number);

		if (fd >= 0) {
			await_updates(fd, &waited_ms);
			close(fd);
		}
	}
	if (entries)
		closedir(entries);
}
