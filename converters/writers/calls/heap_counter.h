/*
 * The size of each process's heap over time, for a timeline. The changes of different threads come
 * in any order, so all are kept until the end. When there are many, those close in time are joined.
 */
#ifndef CTRACE_HEAP_COUNTER_H
#define CTRACE_HEAP_COUNTER_H

#include "converters/model/run.h"

struct heap_change {
	const struct thread *thread;
	uint64_t time_ns;
	int64_t bytes;
};

/* Start with all zero, and free() `changes` at the end. */
struct heap_counter {
	struct heap_change *changes;
	size_t count;
	size_t capacity;
	unsigned coarseness; /* times that differ only in this many low bits are joined */
};

/* Takes what a consumer's `charge` is given. Returns false when out of memory. */
bool heap_counter_charge(struct heap_counter *counter, const struct thread *thread,
			 enum measure measure, int64_t amount, uint64_t time_ns);

/* Sorts by process and time, and replaces each change's bytes with the heap's size after it. */
void heap_counter_finish(struct heap_counter *counter);

#endif
