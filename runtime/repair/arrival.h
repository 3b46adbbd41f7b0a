/*
 * Makes the running function the innermost open call, however control has come there: by a return,
 * a jump, a signal or a switch of fibers, or through calls that were only counted.
 */
#ifndef CTRACE_ARRIVAL_H
#define CTRACE_ARRIVAL_H

#include "runtime/repair/counted_calls.h"

enum {
	MAX_CALLS_SEARCHED = 256
};

/*
 * Control is back in the call at `depth`. Suspends the calls above it that are on fibers' stacks,
 * and closes the others.
 */
void arrival_cut_to(struct transaction *tx, uint32_t depth);

/*
 * Closes calls that a longjmp() has left. If it landed in unprobed code, no probe fired there, so
 * they are found at a later probe. Returns the flags of the innermost remaining call that was made
 * by unprobed code.
 */
uint64_t arrival_close_dead_calls(struct transaction *tx, uintptr_t frame, bool interrupts);

/* Repairs the shadow stack for a call from unprobed code. Returns the new call's flags. */
uint64_t arrival_from_unprobed(struct transaction *tx, uintptr_t frame, uint64_t flags);

uint32_t arrival_depth_of(const struct transaction *tx, const struct activation *running);

/* Opens a call whose entry was not seen: it began before the recording, or on another thread. */
void arrival_resume_unseen(struct transaction *tx, const struct activation *running,
			   const struct ctrace_function *function);

/* Makes the running function the innermost call, if it or a function inlined in it has one. */
bool arrival_return_to(struct transaction *tx, const struct activation *running);

/*
 * Opens the counted calls that the walk finds. A checked walk that is lost opens none, and fails.
 */
bool arrival_by_walk(struct transaction *tx, struct walk *walk);

/* Notes the tail call that the innermost call goes on to. */
void arrival_go_on_to(struct transaction *tx, const struct ctrace_point *tail);

void arrival_elsewhere(struct transaction *tx, const struct activation *running);

static inline void arrive_in(struct transaction *tx, struct activation running)
{
	if (!tx->depth || !call_is(shadow_top(tx), &running))
		arrival_elsewhere(tx, &running);
}

#endif
