/* Records the context switches of a tree of processes, in the recording's own clock. */
#ifndef CTRACE_SCHED_COLLECTOR_H
#define CTRACE_SCHED_COLLECTOR_H

#include "helpers/observer/role_lock.h"

/* Calls report_startup(), and returns once the tree has ended or no process is left to watch. */
void sched_collector_run(const struct role_lock *lock, int root_pid, uint64_t max_size);

#endif
