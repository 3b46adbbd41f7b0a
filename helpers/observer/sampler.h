/* Samples the call path that each of a recording's threads is on, and charges it the time. */
#ifndef CTRACE_SAMPLER_H
#define CTRACE_SAMPLER_H

#include "helpers/observer/role_lock.h"

/* Calls report_startup(), and returns once no process is left to watch. */
void sampler_run(const struct role_lock *lock);

#endif
