#include "helpers/observer/kept_files.h"

#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

#include "converters/summary/allocate.h"
#include "converters/summary/excerpts.h"
#include "helpers/writer/stream_file.h"

enum {
	/* So a doubling has 16 ranks, and the calls of one are within 6% of each other. */
	BUCKETS_PER_RANK = 4,
	RANKS = (64 << HISTOGRAM_BITS) / BUCKETS_PER_RANK,
	NEARLY_FULL_DIVISOR = 32,
	HEADER_BYTES = sizeof(struct kept_file),
};

/* One file, as it will be once it is flushed. */
struct rank {
	struct kept_file header;
	struct record_list unwritten; /* the last of its excerpts */
	bool is_changed;
};

/* The calls of --min-duration have rank 0. */
static uint32_t rank_of(const struct excerpt *excerpt)
{
	return excerpt->slow_ns ? 1 + histogram_bucket(excerpt->slow_ns) / BUCKETS_PER_RANK : 0;
}

static void read_headers(struct kept_files *files)
{
	files->bytes = 0;
	for (uint32_t rank = 0; rank < RANKS; rank++) {
		struct kept_file header;
		int fd = numbered_file_open(KEPT_FILE_PREFIX, rank, O_RDONLY);

		if (fd < 0 || read(fd, &header, HEADER_BYTES) != HEADER_BYTES ||
		    header.magic != KEPT_MAGIC)
			header = (struct kept_file){ .magic = KEPT_MAGIC };
		files->ranks[rank] = (struct rank){ .header = header };
		files->bytes += header.bytes;
		if (fd >= 0)
			close(fd);
	}
}

void kept_files_open(struct kept_files *files)
{
	if (files->ranks)
		return;
	files->ranks = must_have(calloc(RANKS, sizeof *files->ranks));
	read_headers(files);
}

struct keep_limits kept_files_limits(const struct kept_files *files)
{
	uint64_t room = files->room_bytes, free_bytes = room - MIN(files->bytes, room);
	/* A batch lies in its summary for a moment, beside the files, and calls wait meanwhile. */
	struct keep_limits limits = { .most_bytes = MAX(MIN(free_bytes, room / 2), room / 8) };
	uint32_t lowest = 0;

	if (!files->bytes || free_bytes > room / NEARLY_FULL_DIVISOR)
		return limits;
	while (!files->ranks[lowest].header.bytes)
		lowest++;
	limits.least_ns = histogram_bucket_start(lowest * BUCKETS_PER_RANK);
	return limits;
}

static bool write_at(int fd, const void *bytes, size_t size, uint64_t offset)
{
	return !size || pwrite(fd, bytes, size, (off_t)offset) == (ssize_t)size;
}

/* The header never covers more than the file has, wherever the adder is killed. */
static bool flush(struct kept_files *files, uint32_t number)
{
	struct rank *rank = &files->ranks[number];

	if (!rank->is_changed)
		return true;

	const struct record_list *unwritten = &rank->unwritten;
	const struct kept_file *header = &rank->header;
	struct kept_file before = *header;
	int fd = numbered_file_open(KEPT_FILE_PREFIX, number, O_WRONLY | O_CREAT);

	before.bytes -= unwritten->size;

	bool is_written =
		fd >= 0 && write_at(fd, &before, HEADER_BYTES, 0) &&
		write_at(fd, unwritten->bytes, unwritten->size, HEADER_BYTES + before.bytes) &&
		write_at(fd, header, HEADER_BYTES, 0) &&
		ftruncate(fd, (off_t)(HEADER_BYTES + header->bytes)) == 0;

	if (fd >= 0)
		close(fd);
	free(unwritten->bytes);
	*rank = (struct rank){ .header = *header };
	return is_written;
}

static void note_dropped(struct kept_file *header, const struct excerpt *excerpt)
{
	header->dropped_calls += excerpt->calls;
	header->longest_dropped_ns = MAX(header->longest_dropped_ns, excerpt->slow_ns);
}

/* Reads from the file as it will be. */
static bool read_before(const struct rank *rank, int fd, uint64_t back, void *bytes, size_t size)
{
	if (back < size || back > rank->header.bytes)
		return false;
	if (back > rank->unwritten.size)
		return pread(fd, bytes, size, (off_t)(HEADER_BYTES + rank->header.bytes - back)) ==
		       (ssize_t)size;
	memcpy(bytes, rank->unwritten.bytes + rank->unwritten.size - back, size);
	return true;
}

/* Returns whether the excerpt was of another thread, so that its slow call must go too. */
static bool drop_last(struct rank *rank, int fd)
{
	struct excerpt_end last;
	struct excerpt excerpt;

	/* In a damaged file, no more can be found. */
	if (!read_before(rank, fd, sizeof last, &last, sizeof last) ||
	    !read_before(rank, fd, last.bytes, &excerpt, sizeof excerpt)) {
		rank->header.bytes = rank->unwritten.size = 0;
		rank->header.dropped_calls++;
		return false;
	}
	rank->header.bytes -= last.bytes;
	rank->unwritten.size -= MIN(last.bytes, rank->unwritten.size);
	note_dropped(&rank->header, &excerpt);
	return excerpt.kind == EXCERPT_MEANWHILE;
}

static void shorten(struct kept_files *files, uint32_t number, uint64_t bytes)
{
	struct rank *rank = &files->ranks[number];
	uint64_t old_bytes = rank->header.bytes;
	int fd = numbered_file_open(KEPT_FILE_PREFIX, number, O_RDONLY);

	while (rank->header.bytes &&
	       (drop_last(rank, fd) || old_bytes - rank->header.bytes < bytes))
		continue;
	files->bytes -= old_bytes - rank->header.bytes;
	rank->is_changed = true;
	if (fd >= 0)
		close(fd);
}

static uint64_t bytes_lacking(const struct kept_files *files, uint64_t bytes)
{
	return files->bytes + bytes - MIN(files->room_bytes, files->bytes + bytes);
}

/* Drops calls of lower ranks, but only if that makes enough room. */
static bool make_room(struct kept_files *files, uint32_t rank, uint64_t bytes)
{
	uint64_t lower_bytes = 0;

	for (uint32_t lower = 0; lower < rank && lower_bytes < bytes_lacking(files, bytes); lower++)
		lower_bytes += files->ranks[lower].header.bytes;
	if (lower_bytes < bytes_lacking(files, bytes))
		return false;
	for (uint32_t lower = 0; lower < rank && bytes_lacking(files, bytes); lower++)
		if (files->ranks[lower].header.bytes)
			shorten(files, lower, bytes_lacking(files, bytes));
	return true;
}

/* `bytes` includes the other threads' excerpts that follow. */
static void add(struct kept_files *files, const struct excerpt *excerpt, size_t bytes)
{
	uint32_t number = rank_of(excerpt);
	struct rank *rank = &files->ranks[number];

	rank->is_changed = true;
	/* --min-duration keeps no call after a dropped one, so that there is no gap. */
	if ((!number && rank->header.dropped_calls) || !make_room(files, number, bytes)) {
		note_dropped(&rank->header, excerpt);
		return;
	}
	record_list_add_bytes(&rank->unwritten, excerpt, bytes);
	rank->header.bytes += bytes;
	files->bytes += bytes;
}

bool kept_files_add(struct kept_files *files, const struct record_list *excerpts)
{
	const uint8_t *at = excerpts->bytes, *end = at + excerpts->size;
	bool is_written = true;

	for (const struct excerpt *first, *next; (first = excerpt_at(at, end - at));) {
		at += first->bytes;
		while ((next = excerpt_at(at, end - at)) && next->kind == EXCERPT_MEANWHILE)
			at += next->bytes;
		add(files, first, at - (const uint8_t *)first);
	}
	/* The lowest come first, so that files shrink before others grow. */
	for (uint32_t rank = 0; rank < RANKS; rank++)
		is_written &= flush(files, rank);
	if (!is_written)
		read_headers(files);
	return is_written;
}
