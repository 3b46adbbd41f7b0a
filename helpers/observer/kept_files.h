/* Moves excerpts into the recording's kept files, and drops the least slow when they are full. */
#ifndef CTRACE_KEPT_FILES_H
#define CTRACE_KEPT_FILES_H

#include "converters/summary/kept.h"

/* Set `room_bytes`, and zero the rest. free() `ranks`. */
struct kept_files {
	uint64_t room_bytes;
	uint64_t bytes;     /* of all the excerpts in them */
	struct rank *ranks; /* NULL before the first use */
};

/* Finds the files that are there already, unless it has done so. */
void kept_files_open(struct kept_files *files);

struct keep_limits kept_files_limits(const struct kept_files *files);

/* The caller holds ROLE_READER. Returns false if a file cannot be written. */
bool kept_files_add(struct kept_files *files, const struct record_list *excerpts);

#endif
