/* What tracks hold beside calls: states, marks, counters, flows and the heap's size. */
#ifndef CTRACE_TRACK_EVENTS_H
#define CTRACE_TRACK_EVENTS_H

#include "converters/writers/html/track.h"

/* Sets the consumer's callbacks for them, and works out how much to thin each out. */
void track_events_attach(struct tracks *tracks);

void track_events_init(struct track *track);
void track_events_finish(struct track *track);
void track_events_clear(struct track *track);

#endif
