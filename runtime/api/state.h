/* One collection, from its start to its end. The caller lets one thread in at a time. */
#ifndef CTRACE_API_STATE_H
#define CTRACE_API_STATE_H

#include "runtime/store/collection.h"

struct session {
	struct collection collection; /* has no memory before the first start */
	bool is_running;
	bool began_late; /* after a fork that ran no handlers */
	bool has_given_up;
	unsigned asked_flags;
	unsigned flags;     /* those that could be had */
	uint64_t end_ticks; /* later than the collection's, if that filled up */
	uint64_t utime_ns;  /* while it runs, those at its start */
	uint64_t stime_ns;
};

/* Replaces an ended session. Returns 0, or -ENOMEM and leaves it as it was. */
int session_start(struct session *session, unsigned flags, size_t limit_bytes);

void session_end(struct session *session);

/* In the child of a fork: a running session starts again, without its parent's calls. */
void session_leave_parent(struct session *session);

#endif
