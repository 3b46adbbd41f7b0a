/* Turns named events into Babeltrace messages, with a stream for each host. */
#ifndef CTRACE_BABELTRACE_NAMED_EVENTS_H
#define CTRACE_BABELTRACE_NAMED_EVENTS_H

#include <babeltrace2/babeltrace.h>
#include <glib.h>

#include "converters/readers/lttng/named_event.h"

struct named_events;

struct named_events *named_events_new(bt_self_message_iterator *iterator);
void named_events_free(struct named_events *events);

/* These append messages to `out`. The event's time_ns is Unix time; a warning has no thread. */
void named_events_add(struct named_events *events, const struct thread *thread,
		      const struct named_event *event, GQueue *out);
void named_events_end(struct named_events *events, uint64_t unix_ns, GQueue *out);

#endif
