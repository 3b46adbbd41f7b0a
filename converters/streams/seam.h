/*
 * Joins the parts of a thread whose stream was read in sections, each on a core of its own.
 *
 * A call that spans a cut comes to each section's consumer as a resumed or suspended call, so
 * counts and times add up by themselves. The seam supplies the two things that do not: the whole
 * durations of those calls, and one play of the counted calls for the whole thread. Such a duration
 * stays in its row even if the thread proves to be idle.
 */
#ifndef CTRACE_SEAM_H
#define CTRACE_SEAM_H

#include "converters/streams/thread_part.h"

/* Empty when zeroed. */
struct seam {
	struct tracker *tracker;
	struct call_part open[MAX_CUT_DEPTH]; /* with their time so far, and their first flags */
	uint32_t open_count;
};

/* Takes the parts in order, each after its shard has been merged into `run` and `consumer`. */
void seam_join(struct seam *seam, struct thread_part *part, struct run *run,
	       struct consumer *consumer);

void seam_finish(struct seam *seam);

#endif
