/* Holds one thread's lock events until a filter knows whether it keeps their calls. */
#ifndef CTRACE_HELD_EVENTS_H
#define CTRACE_HELD_EVENTS_H

#include <glib.h>

#include "converters/model/call.h"

struct held_events {
	GArray *each; /* struct extension, with their own bytes */
};

void held_events_init(struct held_events *held);

/* Copies the event, which is no less deep than those held. */
void held_events_add(struct held_events *held, const struct extension *event);

/* Hands `consumer` the events of the call at `depth`. */
void held_events_pass(const struct held_events *held, uint32_t depth, struct consumer *consumer,
		      struct thread *thread);

/* Forgets the events of the calls that have ended, when `depth` calls are still open. */
void held_events_drop_deeper(struct held_events *held, uint32_t depth);

void held_events_clear(struct held_events *held);

#endif
