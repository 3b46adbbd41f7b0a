/* Commands to the private session daemon. Each has a timeout, and returns 0 or -1. */
#ifndef CTRACE_SUPERVISOR_CONTROL_H
#define CTRACE_SUPERVISOR_CONTROL_H

#include "common/format/supervisor_format.h"

int control_start(const struct session_plan *plan, struct error *error);

/* Stops the session, and waits until its buffers have been saved. */
int control_finish(const struct session_plan *plan, uint64_t *discarded_events,
		   struct error *error);

#endif
