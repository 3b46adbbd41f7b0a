/* Commands to the private daemon. Each gives up on one that is frozen, and returns 0 or -1. */
#ifndef CTRACE_SUPERVISOR_CONTROL_H
#define CTRACE_SUPERVISOR_CONTROL_H

#include "common/format/supervisor_format.h"

int control_start(const struct session_plan *plan, struct error *error);

/* Returns when all events have been saved. Any that were discarded make it fail. */
int control_finish(const struct session_plan *plan, struct error *error);

#endif
