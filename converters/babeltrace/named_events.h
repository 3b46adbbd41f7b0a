/* Makes the events of runtime/lttng/call_events.h as Babeltrace messages, a stream for each host.
 */
#ifndef CTRACE_BABELTRACE_NAMED_EVENTS_H
#define CTRACE_BABELTRACE_NAMED_EVENTS_H

#include <babeltrace2/babeltrace.h>
#include <glib.h>

#include "converters/model/call.h"

enum named_kind {
	NAMED_ENTRY,
	NAMED_RESUME,
	NAMED_EXIT,
	NAMED_SUSPEND,
	NAMED_ALLOCATE,
	NAMED_FREE,
	NAMED_INSTRUCTIONS,
	NAMED_THREAD,
	NAMED_WARNING,
	NAMED_KINDS
};

struct named_event {
	enum named_kind kind;
	uint32_t depth;
	bool flag;                   /* folded, inferred, or calls_missing */
	const struct thread *thread; /* NULL for a warning */
	const struct site *site;
	uint64_t serial;
	uint64_t caller;
	uint64_t program_ns;
	uint64_t amount;
	char *text; /* a caption or a warning; may be NULL */
};

struct named_events;

struct named_events *named_events_new(bt_self_message_iterator *iterator);
void named_events_free(struct named_events *events);

/* These append messages to `out`. */
void named_events_add(struct named_events *events, const struct named_event *event, int64_t unix_ns,
		      GQueue *out);
void named_events_end(struct named_events *events, GQueue *out);

#endif
