/*
 * The private lttng-sessiond. A daemon that runs as root serves the whole machine, whatever its
 * LTTNG_HOME, and a client that runs as root talks only to that one. So under root the private
 * daemon and its clients take another user id.
 */
#ifndef CTRACE_SUPERVISOR_SESSIOND_H
#define CTRACE_SUPERVISOR_SESSIOND_H

#include "common/format/supervisor_format.h"
#include "helpers/supervisor/child.h"

/* The daemon's path to the output directory. It may have no access to the parent folders. */
#define SESSIOND_OUTPUT "/proc/self/cwd"

/* Returns 0 once the daemon is ready, or -1. Either way sessiond_stop() must follow. */
int sessiond_start(struct child *daemon, const struct session_plan *plan, struct error *error);
void sessiond_stop(struct child *daemon, const struct session_plan *plan);

/* Switches this process to the daemon's user. Returns 0, or -1 and sets errno. */
int sessiond_become_user(void);

/* Whether the output's disk is full. LTTng itself only logs that. */
bool sessiond_filled_disk(const struct session_plan *plan);

/* Commands to the daemon, with a timeout. Each returns 0, or -1 and sets `failure`. */
int control_start(const struct session_plan *plan, struct record_outcome *outcome);

/* Stops the session, waits until its buffers have been saved, and sets `discarded_events`. */
int control_finish(const struct session_plan *plan, struct record_outcome *outcome);

#endif
