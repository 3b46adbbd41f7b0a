/*
 * Keeps count of what is open on the current thread, so that the time of nested recursion is
 * counted once. The counters are the user's, and are shared by all threads: when another thread's
 * call comes, the items of the last one are counted out and its own counted in.
 */
#ifndef CTRACE_RECURSION_H
#define CTRACE_RECURSION_H

#include "converters/model/run.h"

/* Set `count` at first, and nothing else. Uses thread.data. */
struct nesting {
	void (*count)(void *item, int change);
	struct thread *thread;
	void **stack;
	void **top; /* after the last */
	void **limit;
};

/* Makes the thread the current one, with room for another item. */
void nesting_prepare(struct nesting *nesting, struct thread *thread);
void nesting_end_thread(struct nesting *nesting, struct thread *thread);

static inline bool nesting_is_prepared(const struct nesting *nesting, const struct thread *thread)
{
	return nesting->thread == thread && nesting->top != nesting->limit;
}

/* These two leave the counting to their caller. */
static inline void nesting_push(struct nesting *nesting, void *item)
{
	*nesting->top++ = item;
}

static inline void nesting_pop(struct nesting *nesting)
{
	nesting->top--;
}

#endif
