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
	uint32_t order;   /* among those of one time */
	uint8_t state;    /* enum thread_state: the new one */
	bool was_running;
	bool is_last;
};

struct switch_batch {
	struct switch_event *events; /* by thread, then by time; good until the next batch */
	uint32_t count;
	/* If the kernel has dropped records: the stretch, after these events, that is unknown. */
	uint64_t gap_begin_ns;
	uint64_t gap_end_ns;
};

/* Watches the threads that `pid` has, and all that they start. Returns NULL on failure. */
struct switch_rings *switch_rings_open(int pid, struct error *error);

/* Until a ring is half full, or `ms` have passed. Returns false once all threads have ended. */
bool switch_rings_wait(struct switch_rings *rings, int ms);

/* Takes the events up to a time that is past. */
struct switch_batch switch_rings_drain(struct switch_rings *rings, uint64_t until_ns);

#endif
