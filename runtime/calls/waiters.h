/* Which locks the process's threads wait for. A release of any other needs no record. */
#ifndef CTRACE_WAITERS_H
#define CTRACE_WAITERS_H

#include "runtime/calls/recorder.h"

extern struct ctrace_waiters all_waiters[1 << CTRACE_WAITERS_BITS]
	__attribute__((visibility("hidden")));

static inline struct ctrace_waiters *waiters_of(uintptr_t lock)
{
	return &all_waiters[ctrace_waiters_index(lock)];
}

bool waiters_may_exist(uintptr_t lock);

/* The thread waits until the library call in that frame ends. */
void waiters_join(struct recorder *recorder, uintptr_t lock, uintptr_t frame);
KEEPS_REGISTERS void waiters_leave(struct recorder *recorder);

/* For every library call that ends. It may be repeated. */
static inline __attribute__((always_inline)) void waiters_end_call(struct recorder *recorder,
								   const struct open_call *call)
{
	if (__builtin_expect(recorder->wait.frame == call->frame, 0))
		waiters_leave(recorder);
}

#endif
