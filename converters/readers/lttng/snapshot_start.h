/*
 * A snapshot's oldest counts tell of calls from before its oldest events. So the first events of a
 * thread that counts are held, and those before it has first sent its own counts are dropped. Its
 * counted and its timed calls then begin at one moment.
 */
#ifndef CTRACE_LTTNG_SNAPSHOT_START_H
#define CTRACE_LTTNG_SNAPSHOT_START_H

#include "converters/readers/lttng/thread.h"

struct snapshot_start;

struct snapshot_start *snapshot_start_new(struct lttng_thread *thread, struct event_faults *faults);

/* Both return whether to go on holding. The second is for the event `thread`. */
bool snapshot_start_hold(struct snapshot_start *start, struct named_event event,
			 uint64_t lossy_until_ns);
bool snapshot_start_restate(struct snapshot_start *start);

/* Hands the events that stay to the thread, and frees it. */
void snapshot_start_finish(struct snapshot_start *start);

#endif
