/*
 * Finds a recorded process in /proc. All that is known is its pid as it sees that itself, which in
 * another PID namespace is not the writer's name for it.
 */
#ifndef CTRACE_PROCESS_SEARCH_H
#define CTRACE_PROCESS_SEARCH_H

#include <stdbool.h>
#include <stdint.h>

/* Set the first three fields, and zero the rest. */
struct sought_process {
	uint32_t pid;
	bool is_foreign;  /* it has said that it is in another namespace */
	uint64_t seen_ns; /* it was alive before then */
	int proc_pid;     /* its folder in /proc, or 0 */
	int64_t start_time;
	bool is_nested;
};

enum search_depth {
	SEARCH_CHEAP,  /* may miss an exec, and may answer later */
	SEARCH_MEMORY, /* also looks whether it still has the buffers */
	SEARCH_NOW,    /* and does not put the answer off */
};

/* In doubt it says no: the memory of a process that lives must not be given to another. */
bool process_is_gone(struct sought_process *process, int segment, enum search_depth depth);

/* The process's pid for system calls, or 0. */
int process_own_pid(struct sought_process *process, int segment);

/* Reads the name of the thread that the process knows as `tid`. Returns false if it cannot. */
bool process_thread_name(struct sought_process *process, int segment, uint32_t tid, char name[16]);

#endif
