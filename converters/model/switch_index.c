#include "converters/model/switch_index.h"

#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/base/array.h"
#include "common/format/clock.h"

#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

/* Adds a block of the file that will be added next. */
static bool add_place(struct switch_index *index, struct switch_place place,
		      const struct trace_clock *clock, uint64_t first_change)
{
	if (!array_make_room(&index->places, index->place_count, sizeof place))
		return false;
	place.file = index->file_count;
	place.first_unix_ns = clock_unix_ns(clock, first_change >> SWITCH_STATE_BITS);
	index->places[index->place_count++] = place;
	return true;
}

static bool list_blocks(struct switch_index *index, int fd, const struct switch_header *header)
{
	struct switch_changes read;

	for (uint64_t offset = MAX(switch_file_gap_end(fd), sizeof *header);
	     offset < header->file_bytes;
	     offset += sizeof read.block + read.block.capacity * sizeof *read.changes) {
		if (!switch_file_block(fd, offset, &header->clock, &read) ||
		    !add_place(index,
			       (struct switch_place){ read.block.pid, read.block.tid,
						      .offset = offset },
			       &header->clock, read.changes[0]))
			return false;
	}
	return true;
}

static void add_file(struct switch_index *index, uint32_t number)
{
	int fd = switch_file_open(index->folder, number, O_RDONLY);
	struct switch_file file = { .number = number, .is_live = switch_file_is_live(fd) };
	bool is_listed = switch_file_header(fd, &file.header) &&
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

	for (uint32_t number; switch_file_next(folder, &number);)
		add_file(index, number);
	if (folder)
		closedir(folder);
	switch_index_sort(index);
}

bool switch_index_add_held(struct switch_index *index, struct switch_place thread,
			   const struct trace_clock *clock)
{
	for (; thread.offset < thread.held_count; thread.offset += SWITCH_MAX_CAPACITY)
		if (!add_place(index, thread, clock, thread.held[thread.offset]))
			return false;
	return true;
}

bool switch_index_add_file(struct switch_index *index, const struct switch_file *file)
{
	if (!array_make_room(&index->files, index->file_count, sizeof *file))
		return false;
	index->files[index->file_count++] = *file;
	return true;
}

void switch_index_sort(struct switch_index *index)
{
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
	const struct switch_place wanted = { pid, tid, .first_unix_ns = unix_ns,
					     .offset = UINT64_MAX };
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
	if (place->held) {
		into->block.count = MIN(place->held_count - place->offset, SWITCH_MAX_CAPACITY);
		memcpy(into->changes, place->held + place->offset,
		       into->block.count * sizeof *into->changes);
		return true;
	}
	const struct switch_file *file = &index->files[place->file];
	int fd = switch_file_open(index->folder, file->number, O_RDONLY);
	bool is_valid = switch_file_block(fd, place->offset, &file->header.clock, into);

	if (fd >= 0)
		close(fd);
	return is_valid;
}
