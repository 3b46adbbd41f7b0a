/*
 * Lets a profile count the time of recursive calls once. The profile counts how often each of its
 * items (an arc, or a list of rows) is on the current thread's stack, and adds a call's total time
 * only when that count returns to zero.
 *
 * All threads share those counters. So when a call of another thread arrives, the items on the old
 * thread's stack are subtracted, and those on the new thread's stack are added.
 */
#ifndef CTRACE_RECURSION_H
#define CTRACE_RECURSION_H

#include <glib.h>

#include "converters/model/run.h"

struct item_stack {
	void **bottom;
	void **top; /* after the last item */
	void **limit;
};

/* Start with `count` set, and all else zero. */
struct recursion {
	void (*count)(void *item, int change);
	const struct thread *thread;
	struct item_stack stack; /* of that thread */
	GArray *other_stacks;    /* by thread index */
};

/* Makes the thread the current one, with room for another item. */
void recursion_prepare(struct recursion *recursion, const struct thread *thread);
void recursion_end_thread(struct recursion *recursion, const struct thread *thread);

/* All threads must have ended. */
void recursion_clear(struct recursion *recursion);

static inline bool recursion_is_prepared(const struct recursion *recursion,
					 const struct thread *thread)
{
	return recursion->thread == thread && recursion->stack.top != recursion->stack.limit;
}

/* The caller of these two updates the item's counter. */
static inline void recursion_push(struct recursion *recursion, void *item)
{
	*recursion->stack.top++ = item;
}

static inline void *recursion_pop(struct recursion *recursion)
{
	return *--recursion->stack.top;
}

#endif
