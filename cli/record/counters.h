/* Hardware counters for the programs that this process starts later. They count user mode only. */
#ifndef CTRACE_COUNTERS_H
#define CTRACE_COUNTERS_H

#include <stdint.h>

struct counter {
	int fd;
	int error; /* 0, or the errno value of a failed open */
};

/* The type and config are perf_event_open()'s. */
struct counter counter_open(uint32_t type, uint64_t config);

/* Closes the counter. Returns its count, or sets *error to an errno value. */
uint64_t counter_finish(const struct counter *counter, int32_t *error);

#endif
