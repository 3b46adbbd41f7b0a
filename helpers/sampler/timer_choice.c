#include "helpers/sampler/timer_choice.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "runtime/sys/kernel.h"

enum {
	FIRST_CHOICE = 16, /* a shorter thread is not worth a timer */
	ANSWERS_PER_CHOICE = 64,
	/*
	 * The kernel stops and starts the timer at each context switch, which takes microseconds in
	 * a virtual machine. So a thread must run this long at a time to get one, or to keep it.
	 */
	GETTING_RUN_NS = 200000,
	KEEPING_RUN_NS = 100000,
};

/* The mean time between context switches since the last call; 0 if that is not known. */
static uint64_t measure_run_ns(struct timer_choice *choice)
{
	char path[48], text[96], *rest;

	snprintf(path, sizeof path, "/proc/%u/schedstat", choice->tid);
	if (kernel_read_text(path, text, sizeof text) <= 0)
		return 0;

	uint64_t running_ns = strtoull(text, &rest, 10);

	strtoull(rest, &rest, 10); /* the time that it waited for a processor */

	uint64_t switches = strtoull(rest, NULL, 10);
	uint64_t run_ns = (running_ns - choice->running_ns) / MAX(switches - choice->switches, 1);

	choice->running_ns = running_ns;
	choice->switches = switches;
	return run_ns;
}

static void close_timer(struct timer_choice *choice)
{
	cpu_timer_close(choice->timer);
	choice->timer = NULL;
}

void timer_choice_update(struct timer_choice *choice, uint32_t tid, int segment, uint32_t period_ns)
{
	if (tid != choice->tid) {
		close_timer(choice);
		*choice = (struct timer_choice){ .tid = tid, .next_choice = FIRST_CHOICE };
	}
	if (!tid || ++choice->answers < choice->next_choice)
		return;
	choice->next_choice += ANSWERS_PER_CHOICE;
	if (measure_run_ns(choice) < (choice->timer ? KEEPING_RUN_NS : GETTING_RUN_NS))
		close_timer(choice);
	else if (choice->timer)
		cpu_timer_set_period(choice->timer, period_ns);
	else if (!(choice->timer = cpu_timer_open(tid, segment, period_ns)))
		choice->next_choice *= 2; /* a refusal may not last, but mostly does */
}
