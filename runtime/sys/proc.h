/* Reads what /proc says about a process. */
#ifndef CTRACE_PROC_H
#define CTRACE_PROC_H

#include <stdint.h>

/* All zero if the process cannot be seen. Times are in units of _SC_CLK_TCK. */
struct proc_stat {
	char state;
	int parent;
	int64_t start_time; /* tells it from a later process with its pid */
	/* These include the children that it has waited for. */
	uint64_t utime, stime;
	uint64_t minor_faults, major_faults;
};

struct proc_stat proc_stat_of(int pid);

#endif
