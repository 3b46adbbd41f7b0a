/*
 * Finds the counted calls that are under way, by walking up the stack from the running function.
 * Each frame's return address leads to a known site, which says how far above the next frame is.
 */
#ifndef CTRACE_COUNTED_CALLS_H
#define CTRACE_COUNTED_CALLS_H

#include "runtime/repair/suspended_fibers.h"

enum {
	MAX_PLANNED_WALK = 6
};

struct walk {
	struct activation at; /* the innermost function that is not among the calls */
	bool is_checked;      /* its frames may be dead, and their stack unmapped */
	bool is_doubtful;     /* a signal handler cannot tell whether they are, so it passes no open
				 call */
	bool has_left_probes; /* the outermost call came from unprobed code, and `at` is void */
	/*
	 * If not 0, that of the calls in the first frame. A tail call's may be overwritten by now.
	 */
	uintptr_t return_address;
	uint32_t count;
	struct found_call *calls; /* innermost first */
	struct found_call room[MAX_PLANNED_WALK];
};

void walk_begin(struct walk *walk, struct activation running, bool is_checked);

/* Begins at a place and a frame as the trail has them. Returns false if that is unprobed code. */
bool walk_begin_at_place(struct transaction *tx, struct walk *walk, uintptr_t place,
			 uintptr_t frame);

/* Adds the call of `at`, and moves on to its caller. Returns false if that cannot be known. */
bool walk_step(struct transaction *tx, struct walk *walk);

#endif
