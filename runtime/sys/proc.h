/* Reads what /proc says about a process. */
#ifndef CTRACE_PROC_H
#define CTRACE_PROC_H

#include <stdint.h>

/* All zero if the process cannot be seen. */
struct proc_stat {
	char state;
	int parent;
	int64_t start_time; /* tells it from a later process with its pid */
};

struct proc_stat proc_stat_of(int pid);

#endif
