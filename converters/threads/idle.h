/*
 * Finds the threads that only wait. A wait is a call of a library function that sleeps until there
 * is something to do. Waiting for a mutex or for the disk is work here, since it delays some.
 */
#ifndef CTRACE_IDLE_H
#define CTRACE_IDLE_H

#include "converters/model/run.h"

/* poll() and its like. Other waits, as for a condition, are how a stall looks too. */
bool idle_awaits_input(const struct function *function);

/* Whether a call of the function that took so long was a wait. */
bool idle_is_wait(struct function *function, uint64_t duration_ns);

void idle_add_wait(struct activity *activity, const struct function *function, uint64_t waited_ns);

static inline uint64_t activity_work_ns(const struct activity *activity)
{
	return activity->lasted_ns > activity->waited_ns ? activity->lasted_ns - activity->waited_ns
							 : 0;
}

/* `most_work_ns` is that of the busiest thread. If all wait, their waiting is the result. */
bool activity_is_idle(const struct activity *activity, uint64_t most_work_ns);

/* After reading: sets each thread's `idle_threads`, and returns their sum. */
uint32_t idle_find_threads(const struct run *run);

#endif
