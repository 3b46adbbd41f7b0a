/*
 * Asks LTTng's session daemons whether a session is on, without LTTng-UST, which would start
 * threads and can never be unloaded. It is a library of its own, so that it can be unloaded.
 */
#ifndef CTRACE_LTTNG_QUERY_H
#define CTRACE_LTTNG_QUERY_H

#include <stdbool.h>

#define QUERY_FILE "libctrace-lttng-query.so.1"
#define QUERY_SYMBOL "ctrace_lttng_has_session"

/* The folders of the system's daemon, and of the user's below $LTTNG_HOME or $HOME. */
#define LTTNG_SYSTEM_FOLDER "/var/run/lttng"
#define LTTNG_USER_FOLDER "/.lttng"
/* In those. A daemon starts its consumer for its first user-space session. */
#define LTTNG_CONSUMER_SOCKET "/ustconsumerd64/command"

/* Whether a user-space session has been started that applies to this process. */
bool ctrace_lttng_has_session(void);

#endif
