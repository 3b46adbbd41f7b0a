/* The processor's own counts for the programs that this process goes on to run, in user mode. */
#ifndef CTRACE_COUNTERS_H
#define CTRACE_COUNTERS_H

#include <stdint.h>

struct counter {
	int descriptor;
	int trouble; /* an errno value */
};

/* The type and config are perf_event_open()'s. */
struct counter counter_open(uint32_t type, uint64_t config);

/* Closes it. Returns the count, or sets *trouble. */
uint64_t counter_finish(const struct counter *counter, int32_t *trouble);

#endif
