/* What the tracker of one section of a stream leaves for its seam: see streams/seam.h. */
#ifndef CTRACE_THREAD_PART_H
#define CTRACE_THREAD_PART_H

#include "converters/model/call.h"

enum {
	MAX_CUT_DEPTH = 1000
};

struct call_part {
	const struct site *site;
	uint64_t total_ns;
	uint32_t flags;
};

/* Empty when zeroed. */
struct thread_part {
	struct thread *thread;
	struct sharing *sharing; /* or NULL */
	/* These two are indexed by depth. A call that spans the whole section is in `cut` only. */
	struct call_part ended[MAX_CUT_DEPTH]; /* of the calls that the cut before it left open */
	struct call_part cut[MAX_CUT_DEPTH];   /* those that the cut after it leaves open */
	uint32_t cut_count;
	uint32_t spanning_count; /* the outermost calls, which have been open since its start */
};

#endif
