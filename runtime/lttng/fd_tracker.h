/* Keeps LTTng-UST working in a program that closes file descriptors that it did not open. */
#ifndef CTRACE_LTTNG_FD_TRACKER_H
#define CTRACE_LTTNG_FD_TRACKER_H

/*
 * Whether events were enabled at the last fd_tracker_await_reconnect(). Closing the descriptors
 * disables the events for a while. This flag keeps probes calling the provider until one notices.
 */
extern volatile int fd_tracker_was_enabled;

/* If the program has closed the descriptors, waits a while for LTTng-UST to reconnect. */
void fd_tracker_await_reconnect(void);

#endif
