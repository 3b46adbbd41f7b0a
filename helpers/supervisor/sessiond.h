/*
 * A session daemon that only we know of. One that runs as root is the whole machine's, whatever
 * its LTTNG_HOME, and a client that runs as root talks to no other. So root's takes another user
 * id.
 */
#ifndef CTRACE_SUPERVISOR_SESSIOND_H
#define CTRACE_SUPERVISOR_SESSIOND_H

#include "common/format/supervisor_format.h"
#include "helpers/supervisor/child.h"

/* The output directory, as the daemon knows it: it may have no right to the folders above. */
#define SESSIOND_OUTPUT "/proc/self/cwd"

/* Returns 0 once it is ready, or -1. Either way sessiond_stop() must follow. */
int sessiond_start(struct child *daemon, const struct session_plan *plan, struct error *error);
void sessiond_stop(struct child *daemon, const struct session_plan *plan);

/* Makes this process the daemon's user's. Returns 0 or -1, with errno. */
int sessiond_become_user(void);

/* Whether the output has no room for another buffer. LTTng itself only logs that. */
bool sessiond_filled_disk(const struct session_plan *plan);

#endif
