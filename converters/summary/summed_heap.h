/* Follows a summary's heap in order of time, for the bytes that each path holds and held. */
#ifndef CTRACE_SUMMED_HEAP_H
#define CTRACE_SUMMED_HEAP_H

#include "converters/summary/summary.h"

/* The times of a summary's changes are ticks, and their owners are the paths that allocate. */
struct heap_horizon {
	uint64_t known_ticks; /* no thread has an earlier change that is yet to be read */
	bool is_final;        /* nothing more will be read, so the later changes cannot wait */
};

/*
 * Takes the summary's waiting changes and those in `log`, which may be NULL and is freed. Changes
 * after the horizon wait in the summary; if it is final, they count for the leaks alone. Returns 0,
 * or the errno value with which some were lost.
 */
int summed_heap_advance(struct summary *summary, struct heap_log *log, struct heap_horizon horizon);

#endif
