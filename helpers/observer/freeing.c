#include "helpers/observer/freeing.h"

#include <fcntl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/format/counter_format.h"
#include "common/format/switch_file.h"
#include "converters/summary/allocate.h"
#include "helpers/writer/stream_file.h"

struct switch_mark {
	uint32_t number;
	uint64_t end;
	bool is_final;
};

static bool punch(int fd, uint64_t begin, uint64_t end)
{
	return begin < end && fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
					(off_t)begin, (off_t)(end - begin)) == 0;
}

/* The file itself tells how much has been freed, whichever adder did so. */
static uint64_t hole_bytes(int fd, const struct summed_stream *stream)
{
	off_t end = lseek(fd, (off_t)stream->head_bytes, SEEK_DATA);

	return end < 0 ? 0 : end - stream->head_bytes;
}

uint64_t free_stream(const struct summed_stream *stream, const struct bookmark *bookmark)
{
	int fd = summed_stream_open(".", stream->number, O_RDWR);

	if (fd < 0)
		return 0;

	uint64_t before = hole_bytes(fd, stream), after = before;

	if (bookmark->is_done)
		after = numbered_file_delete(TRACE_STREAM_PREFIX, stream->number);
	else if (punch(fd, stream->head_bytes, bookmark->offset))
		after = hole_bytes(fd, stream);
	close(fd);
	return after - MIN(before, after);
}

uint64_t free_counter_files(const struct summary *summary)
{
	uint64_t bytes = 0;

	for (uint32_t i = 0; i < summary->bookmark_count; i++)
		if (summary->bookmarks[i].has_counter_file)
			bytes += numbered_file_delete(COUNTER_FILE_PREFIX,
						      summary->bookmarks[i].stream);
	return bytes;
}

static void mark_file(struct switch_marks *marks, uint32_t number, int fd)
{
	bool is_final = !switch_file_is_live(fd);
	uint64_t gap_end = switch_file_gap_end(fd);
	struct switch_header header;

	if (!gap_end || !switch_file_header(fd, &header) || header.file_bytes <= gap_end)
		return;
	*(struct switch_mark *)must_append(&marks->files, &marks->count, sizeof *marks->files) =
		(struct switch_mark){ number, header.file_bytes, is_final };
	marks->bytes += header.file_bytes - gap_end;
}

void switch_marks_set(struct switch_marks *marks)
{
	DIR *folder = opendir(".");

	marks->count = 0;
	marks->bytes = 0;
	for (uint32_t number; switch_file_next(folder, &number);) {
		int fd = switch_file_open(".", number, O_RDONLY);

		if (fd >= 0) {
			mark_file(marks, number, fd);
			close(fd);
		}
	}
	if (folder)
		closedir(folder);
}

static uint64_t widen_gap(int fd, const struct switch_mark *mark)
{
	const struct switch_gap gap = { .end = mark->end };
	const off_t kept = sizeof(struct switch_header) + sizeof gap;
	uint64_t old_end = switch_file_gap_end(fd);

	if (!old_end || pwrite(fd, &gap, sizeof gap, sizeof(struct switch_header)) != sizeof gap)
		return 0;
	return (mark->is_final ? ftruncate(fd, kept) == 0 : punch(fd, kept, mark->end))
		       ? mark->end - MIN(old_end, mark->end)
		       : 0;
}

uint64_t free_switches(const struct switch_marks *marks)
{
	uint64_t bytes = 0;

	for (uint32_t i = 0; i < marks->count; i++) {
		int fd = switch_file_open(".", marks->files[i].number, O_RDWR);

		if (fd >= 0) {
			bytes += widen_gap(fd, &marks->files[i]);
			close(fd);
		}
	}
	return bytes;
}
