/* Joins the calls that work on one request, for a timeline. Their threads come in any order. */
#ifndef CTRACE_FLOWS_H
#define CTRACE_FLOWS_H

#include "common/events/events.h"
#include "converters/model/run.h"

/* An integer means one request in a whole trace, and a pointer in a process. */
static inline uint32_t flow_scope(const struct thread *thread, const struct event *flow)
{
	return flow->is_pointer ? thread->process->index : thread->process->trace->index;
}

struct flow_step {
	const struct thread *thread;
	uint64_t time_ns;
	uint32_t scope;
	char id[28];
	/* These three are set by flows_finish(). */
	uint32_t flow; /* counts from 1 */
	bool is_first, is_last;
};

/* Start with all zero, and free() `steps` at the end. */
struct flows {
	struct flow_step *steps;
	size_t count;
};

/* Returns false when out of memory. */
bool flows_add(struct flows *flows, const struct thread *thread, uint64_t time_ns,
	       const struct event *event);

/* Sorts the steps by flow and time. */
void flows_finish(struct flows *flows);

#endif
