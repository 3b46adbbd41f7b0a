/* Pairs a thread's lock events with the library calls that they lie in. */
#ifndef CTRACE_LOCK_CALLS_H
#define CTRACE_LOCK_CALLS_H

#include "common/events/events.h"
#include "converters/model/call.h"

/* Its strings are interned. */
struct lock_step {
	struct lock_event event;
	uint64_t time_ns;
};

/* One thread's. Start with all zero. */
struct lock_calls {
	uint32_t depth; /* of the call that has the steps, plus 1 */
	uint32_t count;
	struct lock_step steps[2]; /* a wait for a condition also releases its mutex */
};

void lock_calls_take(struct lock_calls *calls, const struct extension *extension);

/* For each call that ends. Returns how many of `steps` it had. */
static inline uint32_t lock_calls_end(struct lock_calls *calls, const struct call *call)
{
	if (calls->depth != call->depth + 1)
		return 0;
	calls->depth = 0;
	return calls->count;
}

/* The function of the user's statement, outside guards and wrappers. NULL if it was left out. */
const struct call *lock_step_caller(const struct lock_step *step, const struct call *library_call);

#endif
