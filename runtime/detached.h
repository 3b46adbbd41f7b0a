/* Starts a helper program so that the traced one sees no child and gets no SIGCHLD. */
#ifndef CTRACE_DETACHED_H
#define CTRACE_DETACHED_H

enum {
	DETACHED_LINE = 3
};

/*
 * Runs arguments[0] in a session of its own, with no signal blocked. Descriptor `line`, unless it
 * is -1, becomes its DETACHED_LINE; it must close the others itself. Returns 0, or a negative errno
 * value. A failure of exec shows only as the closing of the line.
 */
long detached_start(const char *const *arguments, const char *const *variables, int line);

#endif
