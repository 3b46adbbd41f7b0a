/*
 * Counts how often each of many things is open on the current thread, so that the time of nested
 * recursion is counted once. The counters are shared by all threads: when another thread's call
 * comes, those of the last are taken back and its own put in.
 */
#ifndef CTRACE_NESTING_H
#define CTRACE_NESTING_H

#include "converters/core/run.h"

/* All zero at first. Uses thread.data. */
struct nesting {
	struct thread *thread;
	uint32_t **stack;
	uint32_t **top; /* after the last */
	uint32_t **limit;
};

void nesting_switch(struct nesting *nesting, struct thread *thread);
void nesting_grow(struct nesting *nesting);
void nesting_end_thread(struct nesting *nesting, struct thread *thread);

static inline void nesting_open(struct nesting *nesting, struct thread *thread, uint32_t *counter)
{
	if (nesting->thread != thread)
		nesting_switch(nesting, thread);
	if (nesting->top == nesting->limit)
		nesting_grow(nesting);
	*nesting->top++ = counter;
	++*counter;
}

/* Closes what was opened last. Returns `duration_ns` if that was its outermost, and else 0. */
static inline uint64_t nesting_close(struct nesting *nesting, struct thread *thread,
				     uint64_t duration_ns)
{
	if (nesting->thread != thread)
		nesting_switch(nesting, thread);
	return --**--nesting->top ? 0 : duration_ns;
}

#endif
