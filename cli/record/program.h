/* Runs the traced program as if `record` were not there. */
#ifndef CTRACE_PROGRAM_H
#define CTRACE_PROGRAM_H

#include <signal.h>
#include <stdbool.h>
#include <sys/resource.h>

#include "common/base/error.h"

/* The exit statuses that env(1) and the shells use. */
enum {
	EXIT_RECORD_FAILED = 125,
	EXIT_CANNOT_RUN = 126,
	EXIT_NOT_FOUND = 127
};

struct program {
	pid_t pid;
	sigset_t forwarded_signals;
	bool has_ended;
	int wait_status;
	struct rusage usage;
};

/* Returns 0, or the status to exit with. */
int program_start(struct program *program, char *const *argv, char *const *environment,
		  struct error *error);

/* Forwards signals to the program until it ends. Returns its status as a shell would give it. */
int program_wait(struct program *program);

/* Like program_wait(), but gives up after about `ms`. Returns whether the program has ended. */
bool program_ends_within(struct program *program, int ms);

#endif
