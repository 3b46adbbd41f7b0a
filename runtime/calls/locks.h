/*
 * Records the waits for locks, and the releases that end them. Both are library calls that are
 * timed, with an EXTENSION_LOCK in them. A lock that nobody waits for leaves no record.
 */
#ifndef CTRACE_LOCKS_H
#define CTRACE_LOCKS_H

#include "runtime/calls/transaction.h"

extern struct ctrace_waiters lock_waiters[1 << CTRACE_WAITERS_BITS]
	__attribute__((visibility("hidden")));

/* What one call does. Each address may be 0. */
struct lock_call {
	uintptr_t awaited, released;
	enum trace_lock_kind kind; /* of the awaited lock */
	uint32_t owner;            /* of that lock, or 0 */
	bool wakes_all;
	uint64_t turn_ticks; /* of the released lock */
};

enum {
	LOCK_ARGUMENTS = 3
};

/* At the hook LOCK. Returns false if the call turns out to be of no interest. */
bool locks_begin_call(struct recorder *recorder, const struct ctrace_body *stub, uintptr_t frame,
		      const uintptr_t arguments[LOCK_ARGUMENTS], struct lock_call *call);

/* Once the call is the innermost. */
void locks_write(struct transaction *tx, const struct lock_call *call);

static inline __attribute__((always_inline)) void locks_end_wait(struct recorder *recorder)
{
	uintptr_t lock = __atomic_exchange_n(&recorder->wait.lock, 0, __ATOMIC_RELAXED);
	struct ctrace_waiters *waiters = &lock_waiters[ctrace_waiters_index(lock)];

	recorder->wait.frame = 0;
	if (lock) {
		__atomic_fetch_sub(&waiters->address_sum, lock, __ATOMIC_RELAXED);
		__atomic_fetch_sub(&waiters->count, 1, __ATOMIC_RELAXED);
	}
}

/* For every library call that ends. It may be repeated. */
static inline __attribute__((always_inline)) void locks_end_call(struct recorder *recorder,
								 const struct open_call *call)
{
	if (__builtin_expect(recorder->wait.frame == call->frame, 0))
		locks_end_wait(recorder);
}

#endif
