/* The observer's roles, and the lock that gives each role to one observer only. */
#ifndef CTRACE_ROLE_LOCK_H
#define CTRACE_ROLE_LOCK_H

#include <stdbool.h>

#include "common/base/error.h"
#include "common/format/observer_format.h"
#include "common/format/trace_format.h"

struct role_lock {
	int fd;                      /* OBSERVER_FILE */
	struct trace_status *status; /* mapped */
};

/* Also makes `folder` the working directory. Returns 1, or 0 if the role is taken, or -1. */
int role_lock_take(struct role_lock *lock, const char *folder, int64_t role, struct error *error);

/* Tells the process that started this one why it failed, or with "" that it is running. */
void report_startup(const char *failure);

/* Whether no process is left to watch. If so, new ones wait until this observer has exited. */
bool role_lock_none_watched(const struct role_lock *lock);

/* Each role calls report_startup(), and returns once no process is left to watch. */

/* Adds up the streams of --summary as they grow, and frees them. */
void adder_run(const struct role_lock *lock, uint64_t max_size);

/* Records the context switches of a tree of processes. Also returns once that tree has ended. */
void sched_collector_run(const struct role_lock *lock, int root_pid, uint64_t max_size,
			 bool is_summed);

#endif
