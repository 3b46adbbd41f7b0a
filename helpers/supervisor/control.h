/* Commands to the private daemon, with a timeout. Each returns 0, or -1 and sets `failure`. */
#ifndef CTRACE_SUPERVISOR_CONTROL_H
#define CTRACE_SUPERVISOR_CONTROL_H

#include "common/format/supervisor_format.h"

int control_start(const struct session_plan *plan, struct record_outcome *outcome);

/* Stops the session, waits until its buffers have been saved, and sets `discarded_events`. */
int control_finish(const struct session_plan *plan, struct record_outcome *outcome);

#endif
