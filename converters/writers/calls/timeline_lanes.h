/* A timeline's threads, and the process ids that they are shown under. */
#ifndef CTRACE_TIMELINE_LANES_H
#define CTRACE_TIMELINE_LANES_H

#include "common/base/json.h"
#include "converters/model/run.h"

/* The images of one pid on one host in one trace. */
struct lane_group {
	const struct process *process; /* the latest */
	uint32_t shown_pid;            /* the true one, unless another group has it */
	struct lane_group *next;
};

struct lane {
	const struct thread *thread;
	const struct lane_group *group;
	uint64_t free_ns; /* the earliest time that its next event can have */
	size_t members_size;
	char members[48]; /* "pid":1,"tid":2 */
	struct lane *next;
};

/* Start with all zero. */
struct lanes {
	struct lane *first;
	struct lane_group *first_group;
	void *group_tree;
	uint32_t renumbered;
};

/* Returns NULL when out of memory. */
struct lane *lanes_add(struct lanes *lanes, const struct thread *thread);

/* Writes the events that name processes and threads. `label`, unless NULL, goes on each process. */
void lanes_write_names(const struct lanes *lanes, struct json *json, const char *label,
		       bool with_arguments);

void lanes_clear(struct lanes *lanes);

#endif
