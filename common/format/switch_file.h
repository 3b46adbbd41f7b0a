/* Reads and checks the parts of a switch file, which its observer may still be writing. */
#ifndef CTRACE_SWITCH_FILE_H
#define CTRACE_SWITCH_FILE_H

#include <dirent.h>
#include <stdbool.h>

#include "common/format/switch_format.h"

struct switch_changes {
	struct switch_block block;
	uint64_t changes[SWITCH_MAX_CAPACITY];
};

bool switch_header_is_valid(const struct switch_header *header);

/* Whether it has at least one change, and no more than fit. */
bool switch_block_is_valid(const struct switch_block *block);

/* Whether a valid block's changes are in order of time, and match its checksum. */
bool switch_changes_are_valid(const struct switch_changes *read, const struct trace_clock *clock);

/* Finds the folder's next switch file. `folder` may be NULL. */
bool switch_file_next(DIR *folder, uint32_t *number);

/*
 * `access` is O_RDONLY or O_RDWR. Returns a descriptor, or -1; the functions below accept either.
 */
int switch_file_open(const char *folder, uint32_t number, int access);

/* Whether the file's observer is running. If not, none can start until `fd` is closed. */
bool switch_file_is_live(int fd);

/* Each returns whether what it read is valid. */
bool switch_file_header(int fd, struct switch_header *header);
bool switch_file_block(int fd, uint64_t offset, const struct trace_clock *clock,
		       struct switch_changes *into);

/* Where the first block is, if the file begins with a gap; otherwise 0. */
uint64_t switch_file_gap_end(int fd);

/* Waits briefly, until the recording's running observers have written all switches up to now. */
void switch_files_await(const char *folder);

#endif
