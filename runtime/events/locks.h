/*
 * Records the waits for locks, and the releases that end them. Both are library calls, or
 * pieces of them, with an EXTENSION_LOCK in them. A lock that nobody waits for leaves no record.
 */
#ifndef CTRACE_LOCKS_H
#define CTRACE_LOCKS_H

#include "runtime/calls/transaction.h"

/* What one call does. Each address may be 0. */
struct lock_call {
	uintptr_t awaited, released;
	enum trace_lock_kind kind; /* of the awaited lock */
	uint32_t owner;            /* of that lock, or 0 */
	bool wakes_all;
	bool leaves_readers; /* so the readers' turn goes on */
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

#endif
