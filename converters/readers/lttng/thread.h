/*
 * Matches one thread's LTTng events into calls, and drives its tracker.
 *
 * Any of the events may be absent: filtered out, discarded, overwritten, or from before the
 * session. Serial numbers keep unrelated calls apart. An event that does not fit the calls known to
 * be open waits until later ones show which those were.
 */
#ifndef CTRACE_LTTNG_THREAD_H
#define CTRACE_LTTNG_THREAD_H

#include "converters/readers/lttng/named_event.h"

#define LOST_CALLS_NAME "[lost calls]"

/* Problems found in the events of a trace's threads. */
struct event_faults {
	uint64_t unseen_entries; /* calls that were under way where the events begin, or go on */
	uint64_t unseen_exits;
	bool has_gaps;           /* that no filter explains */
	bool lacks_outer_calls;  /* a thread's events begin inside calls that are never restated */
	bool has_filter;         /* gaps that a filter of the session explains */
	bool lacks_counts;       /* a part of a thread's counts, or of its play, is missing */
	bool lacks_last_counts;  /* a thread's last counts were not final */
	bool has_earlier_counts; /* a snapshot's counts begin before its other events */
	bool overflowed;         /* a tracker ran out of depth or memory */
};

struct lttng_thread;

struct lttng_thread *lttng_thread_new(struct run *run, struct thread *thread,
				      struct consumer *consumer, struct event_faults *faults);

/*
 * Notes that the event `thread` has come. A filter on calls would drop it, so there is no filter.
 */
void lttng_thread_unfiltered(struct lttng_thread *thread);

/* Events may have been discarded at any time up to `lossy_until_ns`; 0 if none were. */
void lttng_thread_take(struct lttng_thread *thread, struct named_event event,
		       uint64_t lossy_until_ns);

/* Calls that are still open last until `end_ns`. Frees the thread. */
void lttng_thread_finish(struct lttng_thread *thread, uint64_t end_ns);

#endif
