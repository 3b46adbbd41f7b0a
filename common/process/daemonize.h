/* How a helper program cuts its ties to the process that started it. */
#ifndef CTRACE_DAEMONIZE_H
#define CTRACE_DAEMONIZE_H

#include <stdbool.h>

/* The descriptor on which a helper talks to the process that started it. */
enum {
	DAEMON_CHANNEL_FD = 3
};

/*
 * Leaves the terminal's session, and makes new files private. Points the standard streams at
 * /dev/null and closes all other descriptors, except DAEMON_CHANNEL_FD if `keeps_channel` is set,
 * so that whoever reads the traced program's output does not wait for this process. Unblocks all
 * signals, and ignores only those in `ignored_signals`, which ends with 0.
 */
void daemonize(bool keeps_channel, const int *ignored_signals);

#endif
