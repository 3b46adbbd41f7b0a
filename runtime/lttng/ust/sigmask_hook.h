/*
 * To wake its consumer, LTTng-UST blocks SIGPIPE, writes, and sets the mask that it had found. If a
 * handler let an event finish from between those steps, the last would unmask signals while that
 * handler waits. So LTTng-UST's calls of pthread_sigmask() are led here, and block all signals.
 */
#ifndef CTRACE_LTTNG_SIGMASK_HOOK_H
#define CTRACE_LTTNG_SIGMASK_HOOK_H

#include <stdbool.h>

/* Only for x86-64. Returns whether it could. */
bool sigmask_hook_install(void);

#endif
