/* A child of the supervisor, in a process group of its own. */
#ifndef CTRACE_SUPERVISOR_CHILD_H
#define CTRACE_SUPERVISOR_CHILD_H

#include <stdbool.h>
#include <sys/types.h>

/* How long a child may make no progress before it counts as frozen. */
enum {
	CHILD_TIMEOUT_MS = 10000
};

struct child {
	pid_t pid; /* 0 if there is none */
	bool ended;
	int status; /* 0 if it exited with 0 */
};

/* Returns true in the child, which gets `death_signal` if the supervisor dies. */
bool child_fork(struct child *child, int death_signal);

/* Waits up to `ms`. The child is left a zombie, so that its process group id is not reused. */
bool child_ended(struct child *child, int ms);

/* Kills the child's whole process group, and reaps it. */
void child_kill(struct child *child);

#endif
