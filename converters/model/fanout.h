/*
 * A consumer that gives every call to each of several others, its branches, in their order. It
 * reads on all cores, and takes summaries, if every branch does.
 *
 * At most one branch may use call.data and thread.data. Put any filter before the fanout.
 */
#ifndef CTRACE_FANOUT_H
#define CTRACE_FANOUT_H

#include "converters/model/call.h"

enum {
	FANOUT_MAX_BRANCHES = 4
};

struct fanout {
	/*
	 * An owner that knows the types of its branches may set take_plain, to have their callbacks
	 * inlined. Clones inherit it, so it must reach the branches through this struct alone.
	 */
	struct consumer consumer;
	struct consumer *branches[FANOUT_MAX_BRANCHES + 1]; /* ends with NULL */
};

/* Sets `consumer` up for the branches, which stay the caller's to free. */
void fanout_init(struct fanout *fanout);

#endif
