/* Decides, as a thread runs, whether it has a timer. */
#ifndef CTRACE_TIMER_CHOICE_H
#define CTRACE_TIMER_CHOICE_H

#include "helpers/sampler/cpu_timer.h"

/* All zero at first. */
struct timer_choice {
	struct cpu_timer *timer; /* or NULL */
	uint32_t tid;
	uint64_t answers;
	uint64_t next_choice; /* in answers */
	/* As of the last choice. */
	uint64_t running_ns;
	uint64_t switches;
};

/* Call it for each sample that the thread has answered. */
void timer_choice_update(struct timer_choice *choice, uint32_t tid, int segment,
			 uint32_t period_ns);

#endif
