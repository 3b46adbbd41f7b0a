/* Runs the traced program as if `record` were not there. */
#ifndef CTRACE_PROGRAM_H
#define CTRACE_PROGRAM_H

#include <signal.h>
#include <stdbool.h>
#include <sys/resource.h>

#include "common/base/error.h"

/* As env(1) and the shells have them. */
enum {
	EXIT_RECORD_FAILED = 125,
	EXIT_CANNOT_RUN = 126,
	EXIT_NOT_FOUND = 127
};

struct program {
	pid_t pid;
	sigset_t passed_signals;
	bool has_ended;
	int wait_status;
	struct rusage usage;
};

/* Returns 0, or the status to exit with. */
int program_start(struct program *program, char *const *argv, char *const *environment,
		  struct error *error);

/* Passes signals on to it until it ends. Returns its status as a shell would give it. */
int program_wait(struct program *program);

/* As program_wait(), but for about so long. Returns whether it has ended. */
bool program_ends_within(struct program *program, int ms);

#endif
