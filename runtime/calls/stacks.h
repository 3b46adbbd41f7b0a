/*
 * Judges from addresses whether an open call is still running. It is needed only where unprobed
 * code lies between two calls: elsewhere the compiler has said how far apart their frames are.
 */
#ifndef CTRACE_STACKS_H
#define CTRACE_STACKS_H

#include "runtime/calls/transaction.h"

/* Whether `call` must have been left, given that a new call has its frame at `frame`. */
bool stacks_call_is_dead(struct transaction *tx, const struct open_call *call, uintptr_t frame);

/* Whether `frame` is on another stack than the innermost call's. */
bool stacks_switched(struct transaction *tx, uintptr_t frame);

/* If `frame` is back on the thread's own stack, the depth at which the calls left it; else 0. */
uint32_t stacks_first_left_behind(struct transaction *tx, uintptr_t frame);

/* Where the calling thread's own stack begins. */
void stacks_find_own(struct recorder *recorder);

#endif
