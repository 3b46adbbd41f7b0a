/* Adds up the outermost calls of each thread, for `stat`. */
#ifndef CTRACE_WORKLOAD_H
#define CTRACE_WORKLOAD_H

#include <glib.h>

#include "converters/model/call.h"

struct work {
	uint64_t calls;    /* outermost ones */
	uint64_t time_ns;  /* in them, corrected */
	uint64_t probe_ns; /* subtracted from time_ns; unknown in a summary */
	uint64_t amounts[AMOUNT_COUNT];
	uint64_t heaviest_instructions; /* of one call; unknown in a summary */
	bool has_counted; /* some of time_ns comes from samples, and lacks its probe_ns */
};

struct thread_work {
	const struct thread *thread;
	struct work work;
	uint64_t begin_ns; /* true times, of its first and last call */
	uint64_t end_ns;
	bool begins_resumed;
};

struct workload {
	struct consumer consumer;
	GPtrArray *threads;        /* struct thread_work, of those that have calls */
	GHashTable *counted_roots; /* the functions of outermost calls that were counted */
};

struct workload *workload_new(void);
void workload_free(struct workload *workload);

struct workload_total {
	struct work work;
	uint64_t span_ns;      /* from the first call to the last, summed over traces */
	uint64_t work_span_ns; /* the same, less each thread's own probe cost */
	bool calls_estimated;
};

struct workload_total workload_total(const struct workload *workload, const struct run *run);

/* The time from which --last has kept all calls of every thread, or 0 if it dropped none. */
uint64_t workload_complete_since_ns(const struct workload *workload);

#endif
