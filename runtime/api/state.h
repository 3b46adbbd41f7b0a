/* The C API's one collection, running or ended. The caller lets one thread in at a time. */
#ifndef CTRACE_API_STATE_H
#define CTRACE_API_STATE_H

#include "runtime/store/collection.h"

struct api_state {
	struct collection collection; /* has no memory before the first start */
	bool is_running;
	bool began_late;   /* after a fork that ran no handlers */
	bool has_given_up; /* the recorder has, on some thread */
	unsigned asked_flags;
	unsigned flags;     /* those that could be had */
	uint64_t end_ticks; /* later than the collection's, if that filled up */
	uint64_t utime_ns;  /* while it runs, those at its start */
	uint64_t stime_ns;
};

/* Starts a new collection. Returns 0, or -ENOMEM and keeps the ended one. */
int state_start(struct api_state *state, unsigned flags, size_t limit_bytes);

void state_end(struct api_state *state);

/* In the child of a fork: a running collection starts again, without the parent's calls. */
void state_leave_parent(struct api_state *state);

#endif
