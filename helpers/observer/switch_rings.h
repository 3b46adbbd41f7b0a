/* The kernel's records of context switches in a tree of processes, in a ring for each processor. */
#ifndef CTRACE_SWITCH_RINGS_H
#define CTRACE_SWITCH_RINGS_H

#include <stdbool.h>

#include "common/base/error.h"
#include "common/format/switch_format.h"

struct switch_rings;

struct switch_event {
	uint32_t pid;
	uint32_t tid;
	uint64_t time_ns; /* CLOCK_MONOTONIC */
	uint32_t order;   /* orders events that have the same time */
	uint8_t state;    /* enum thread_state: the new one */
	bool was_running;
	bool is_last; /* the thread has exited */
};

struct switch_batch {
	struct switch_event *events; /* sorted by thread and time; valid until the next batch */
	uint32_t count;
	/* If the kernel dropped records: the interval after these events that is unknown. */
	uint64_t gap_begin_ns;
	uint64_t gap_end_ns;
};

/* Watches the threads that `pid` has, and all that they start. Returns NULL on failure. */
struct switch_rings *switch_rings_open(int pid, struct error *error);

/* Waits until a ring is half full, or for `ms`. Returns false once all threads have ended. */
bool switch_rings_wait(struct switch_rings *rings, int ms);

/* Takes the events up to `until_ns`, which must be in the past. */
struct switch_batch switch_rings_drain(struct switch_rings *rings, uint64_t until_ns);

#endif
