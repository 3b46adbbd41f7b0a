/*
 * Asks LTTng's session daemons whether a session is active. It avoids LTTng-UST, which starts
 * threads and can never be unloaded. This is a separate library, so that it can be unloaded.
 */
#ifndef CTRACE_LTTNG_QUERY_H
#define CTRACE_LTTNG_QUERY_H

#include <stdbool.h>

#define QUERY_FILE "libctrace-lttng-query.so.1"
#define QUERY_SYMBOL "ctrace_lttng_has_session"

/* The folders of the system's daemon, and of the user's below $LTTNG_HOME or $HOME. */
#define LTTNG_SYSTEM_FOLDER "/var/run/lttng"
#define LTTNG_USER_FOLDER "/.lttng"
/* Below either folder. A daemon starts its consumer for its first user-space session. */
#define LTTNG_CONSUMER_SOCKET "/ustconsumerd64/command"
/* From LTTng 2.14 its first folder replaces both. The consumer's socket need not be there. */
#define LTTNG_FOLDER_VARIABLE "LTTNG_UST_APP_PATH"

/* Whether a user-space session has been started that applies to this process. */
bool ctrace_lttng_has_session(void);

#endif
