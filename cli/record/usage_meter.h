/* Measures from outside what the program uses, for `ctrace stat`. */
#ifndef CTRACE_USAGE_METER_H
#define CTRACE_USAGE_METER_H

#include <sys/resource.h>

#include "common/format/usage_format.h"

/* A hardware counter for the programs that this process starts later. It counts user mode only. */
struct counter {
	int fd;
	int error; /* 0, or the errno value of a failed open */
};

/* The type and config are perf_event_open()'s. */
struct counter counter_open(uint32_t type, uint64_t config);

/* The processor's real rate in hertz, not its time-stamp counter's. Takes about a millisecond. */
uint64_t clock_rate_measure(void);

struct usage_meter {
	struct counter instructions;
	struct counter cycles;
	uint64_t begin_ns;
};

/* Call it after starting the helper programs: the counters cover every later child. */
struct usage_meter usage_meter_start(void);

/* Call it as soon as the program has been reaped. `counts` is from wait4(). */
struct usage usage_meter_stop(const struct usage_meter *meter, const struct rusage *counts);

#endif
