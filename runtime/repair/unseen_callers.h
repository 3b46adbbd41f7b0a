/* Finds the calls that were under way when a stretch of recording began, from the stack alone. */
#ifndef CTRACE_UNSEEN_CALLERS_H
#define CTRACE_UNSEEN_CALLERS_H

#include "runtime/repair/suspended_fibers.h"

struct unseen_call {
	const struct ctrace_body *body;
	uintptr_t frame;
	uintptr_t return_address; /* 0 if the frame is only the lowest that it may be */
};

/*
 * Gives the running call, then its callers, as far as unprobed code or a frame of unknown size.
 * Returns how many there are, and stores as many as fit. Needs the masked path.
 */
uint32_t unseen_calls_find(struct transaction *tx, struct activation running,
			   struct unseen_call *calls, uint32_t room);

#endif
