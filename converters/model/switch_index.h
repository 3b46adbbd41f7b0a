/* Finds each thread's blocks in a recording's switch files, or in what LTTng brought of them. */
#ifndef CTRACE_SWITCH_INDEX_H
#define CTRACE_SWITCH_INDEX_H

#include "common/format/switch_file.h"
#include "converters/model/run.h"

struct switch_file {
	uint32_t number;
	bool is_live;    /* its observer is still at work */
	bool is_damaged; /* its later blocks are not listed */
	bool is_partial; /* LTTng did not bring all of it */
	struct switch_header header;
};

struct switch_place {
	uint32_t pid;
	uint32_t tid;
	uint32_t file; /* in switch_index.files */
	int64_t first_unix_ns;
	uint64_t offset;      /* in the file, or in `held` */
	const uint64_t *held; /* all of the thread's changes, in memory and checked; or NULL */
	uint32_t held_count;
};

struct switch_index {
	const char *folder;
	struct run *run; /* for warnings of damage */
	struct switch_file *files;
	struct switch_place *places; /* by pid, tid and time */
	uint32_t file_count;
	uint32_t place_count;
};

/* Fills the index from the files in its folder. Set `folder` and `run` first. */
void switch_index_build(struct switch_index *index);

/* To fill it from memory, add each file after its threads, and sort. `held` is not copied. */
bool switch_index_add_held(struct switch_index *index, struct switch_place thread,
			   const struct trace_clock *clock);
bool switch_index_add_file(struct switch_index *index, const struct switch_file *file);
void switch_index_sort(struct switch_index *index);

void switch_index_clear(struct switch_index *index);

/* The thread's last block that begins by `unix_ns`, or else its first block, or NULL. */
const struct switch_place *switch_index_find(const struct switch_index *index, uint32_t pid,
					     uint32_t tid, int64_t unix_ns);

/* The same thread's next block in the same file, or NULL. */
const struct switch_place *switch_index_next(const struct switch_index *index,
					     const struct switch_place *place);

/* Returns whether it read a valid block: at least one change, and all in order. */
bool switch_index_read(const struct switch_index *index, const struct switch_place *place,
		       struct switch_changes *into);

#endif
