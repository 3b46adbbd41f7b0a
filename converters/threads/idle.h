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

/* A thread, or in a summary all that began in one function. */
struct idle_subject {
	const struct activity *activity;
	uint64_t begin_ns, end_ns;
	bool is_idle;
};

/*
 * Judges the subjects of one trace. One is idle if it hardly worked while others did. If nobody
 * works meanwhile, its waiting is what takes the time.
 */
void idle_judge(struct idle_subject *subjects, size_t count);

/* After reading: sets each thread's `idle_threads`. */
void idle_find_threads(const struct run *run);

#endif
