/* What the kernel and the processor counted for a whole run. */
#ifndef CTRACE_USAGE_FORMAT_H
#define CTRACE_USAGE_FORMAT_H

#include <stdint.h>

/* Where the figures come from. Each origin gives all the figures of those before it. */
enum usage_origin {
	USAGE_NONE,
	USAGE_TIMES,  /* wall, user and system time */
	USAGE_EXITS,  /* and peak memory: the processes noted them as they exited */
	USAGE_LIVING, /* and switches and faults: from /proc, of processes that ran on */
	USAGE_REAPED, /* from wait4(); and hardware counts, unless counter_trouble says why not */
};

struct usage {
	uint32_t origin;
	int32_t counter_trouble; /* an errno value */
	uint64_t wall_ns;
	uint64_t utime_ns;
	uint64_t stime_ns;
	uint64_t peak_memory_bytes; /* of the largest process */
	uint64_t voluntary_switches;
	uint64_t involuntary_switches;
	uint64_t minor_faults;
	uint64_t major_faults;
	uint64_t hardware_instructions;
	uint64_t hardware_cycles;
	uint64_t clock_hz; /* as measured; 0 if it was not */
};

#endif
