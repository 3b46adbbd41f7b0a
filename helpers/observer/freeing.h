/*
 * Frees the disk space of what has been added up. The caller holds ROLE_READER. Each function
 * returns how many bytes it has freed.
 */
#ifndef CTRACE_FREEING_H
#define CTRACE_FREEING_H

#include "converters/summary/catch_up.h"

/* Frees the packets before the bookmark, or deletes the stream if it is done. */
uint64_t free_stream(const struct summed_stream *stream, const struct bookmark *bookmark);

/* Deletes the counter files of a process that is over. */
uint64_t free_counter_files(const struct summary *summary);

/* How far each switch file went at one moment. Empty when zeroed; free() its files. */
struct switch_marks {
	struct switch_mark *files;
	uint32_t count;
	uint64_t bytes; /* that can be freed up to there */
};

/* Marks the present ends. Only a file that begins with a gap belongs to summaries. */
void switch_marks_set(struct switch_marks *marks);
uint64_t free_switches(const struct switch_marks *marks);

#endif
