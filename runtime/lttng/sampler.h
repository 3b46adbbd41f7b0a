/* A thread in the program that asks the counting threads for samples, and sends their counts. */
#ifndef CTRACE_LTTNG_SAMPLER_H
#define CTRACE_LTTNG_SAMPLER_H

#include <stdbool.h>
#include <stdint.h>

/* At the program's start, and in a forked child. It sleeps until it is woken. */
void sampler_start(void);

/* Returns false if that process has no sampler. */
bool sampler_wake(uint32_t pid);

#endif
