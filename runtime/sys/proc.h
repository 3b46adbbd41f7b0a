/* Reads what /proc says about a process. */
#ifndef CTRACE_PROC_H
#define CTRACE_PROC_H

#include <stdbool.h>
#include <stdint.h>

/* All zero if the process cannot be seen. Times are in units of _SC_CLK_TCK. */
struct proc_stat {
	char state;
	int parent;
	int threads;
	int64_t start_time;  /* tells it from a later process with its pid */
	uint64_t heap_start; /* 0 unless the caller may debug it */
	/* These include the children that it has waited for. */
	uint64_t utime, stime;
	uint64_t minor_faults, major_faults;
};

#define PROC_SELF (-1)

struct proc_stat proc_stat_of(int pid);

/* The first thread is a zombie as soon as it has ended, but the others may run on. */
static inline bool proc_has_ended(const struct proc_stat *stat)
{
	return !stat->state || stat->state == 'X' || (stat->state == 'Z' && stat->threads <= 1);
}

/* The numbers after `label`, as "NSpid:", in a file like /proc/PID/status. Returns how many. */
int proc_numbers_of(const char *path, const char *label, int64_t *numbers, int room);

#endif
