/* Notes the beginnings and ends of the processes that record into the buffers. */
#ifndef CTRACE_WRITER_PROCESSES_H
#define CTRACE_WRITER_PROCESSES_H

#include "helpers/writer/output.h"
#include "helpers/writer/process_search.h"

/* All zero for an entry that is free. */
struct watched_process {
	uint64_t begin_ticks;
	uint32_t pid_namespace;
	struct sought_process sought;
	uint64_t check_ns, memory_check_ns; /* when they are due */
	uint64_t exit_ns;                   /* when it was seen to call exit(), or 0 */
	bool is_exiting;                    /* in this round */
	bool is_dead;
};

struct processes {
	struct watched_process *all; /* as in the buffers */
	uint32_t count;              /* no later one is in use */
	uint32_t living;             /* those that have not called exit() */
	bool has_dying;              /* one has just called it */
	uint32_t pid_namespace;      /* the writer's, as notes have it */
};

/* NULL unless that process is known. */
static inline struct watched_process *processes_at(const struct processes *processes,
						   uint32_t number)
{
	return number - 1 < processes->count && processes->all[number - 1].begin_ticks
		       ? &processes->all[number - 1]
		       : NULL;
}

/* Returns whether there were any. */
bool processes_find_new(struct processes *processes, struct output *output);

enum process_check {
	CHECK_THOSE_DUE,
	CHECK_ALL,
	CHECK_NONE_LEFT,
};

/* Before the channels are drained: sets `is_exiting` and `is_dead`. */
void processes_check(struct processes *processes, struct output *output, enum process_check check);

/* Afterwards: notes the exits, and frees all that the dead have owned. */
void processes_settle(struct processes *processes, struct output *output);

#endif
