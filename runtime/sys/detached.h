/* Starts a helper program so that the traced one sees no child and gets no SIGCHLD. */
#ifndef CTRACE_DETACHED_H
#define CTRACE_DETACHED_H

#include <stddef.h>

/*
 * Runs arguments[0] in a session of its own, with no signal blocked. Descriptor `line`, unless it
 * is -1, becomes its DAEMON_CHANNEL_FD; it must call daemonize(). Returns 0, or a negative errno
 * value. A failure of exec shows only as the closing of the line.
 *
 * `held` is the mapping whose lock tells the helper that the program lives. Nothing inherits it.
 */
long detached_start(const char *const *arguments, const char *const *variables, int line,
		    void *held, size_t held_bytes);

#endif
