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

/* Whether a word of some stack, which may have been unmapped, can be read. */
bool stacks_can_read(struct transaction *tx, uintptr_t address);

/* Whether it is on the thread's own stack. Also extends `stack_low`, for stacks_may_call_back(). */
bool stacks_is_own(struct transaction *tx, uintptr_t address);

/*
 * For the fast paths: whether unprobed code that `top` has called can have a callback at `frame`.
 */
static inline __attribute__((always_inline)) bool
stacks_may_call_back(const struct recorder *recorder, const struct open_call *top, uintptr_t frame)
{
	if (!PROBE_IS_X86_64 || process.has_fibers || frame < recorder->stack_low ||
	    MAX(frame, top->frame) >= recorder->stack_high)
		return false;
	return !top->site || (frame < top->frame - (top->tail ? 0 : top->site->frame_distance) &&
			      *(const uintptr_t *)top->frame == top->return_address);
}

/* Learns where the signal stack is from a handler's frame, since a sandbox may forbid asking. */
void stacks_note_handler(struct recorder *recorder, uintptr_t frame);

/* Where the calling thread's own stack begins. */
void stacks_find_own(struct recorder *recorder);

#endif
