/* A timeline's threads, and the process ids that they are shown under. */
#ifndef CTRACE_TIMELINE_LANES_H
#define CTRACE_TIMELINE_LANES_H

#include "converters/model/run.h"

/* What a viewer shows as one process: all images of one pid, on one host and in one trace. */
struct lane_group {
	const struct process *process; /* the latest */
	uint32_t shown_pid;            /* the true one, unless another group has it */
	const struct thread *thread;   /* the first of that image */
	uint32_t namesakes;            /* the earlier groups of its pid, host and trace */
	struct lane_group *next;
};

struct lane {
	const struct thread *thread;
	const struct lane_group *group;
	struct lane *next;
};

/* Start with all zero. */
struct lanes {
	struct lane *first;
	struct lane_group *first_group;
	void *group_tree;
	uint32_t renumbered;
	bool has_several_hosts;
};

/* Returns NULL when out of memory. */
struct lane *lanes_add(struct lanes *lanes, const struct thread *thread);

enum {
	LANE_GROUP_NAME_BYTES = 512
};

/* The program, with its host, true pid and fatal signal where they matter. Returns `buffer`. */
const char *lane_group_name(const struct lanes *lanes, const struct lane_group *group,
			    bool with_arguments, char buffer[LANE_GROUP_NAME_BYTES]);

/* NULL for a main thread that went on after exec: the later image's lane has its name. */
const char *lane_name(const struct lane *lane);

void lanes_clear(struct lanes *lanes);

#endif
