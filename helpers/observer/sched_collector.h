/* Writes down when each thread of a tree of processes runs, in the recording's own clock. */
#ifndef CTRACE_SCHED_COLLECTOR_H
#define CTRACE_SCHED_COLLECTOR_H

#include "helpers/observer/role_lock.h"

/* Answers, and returns once the tree has ended or the post is deserted. */
void gatherer_run(const struct post *post, int root_pid, uint64_t max_size);

#endif
