/*
 * What the LTTng providers and their reader agree on beyond the events' own fields, which
 * runtime/lttng/call_events.h and packed_events.h declare. docs/lttng-events.md explains.
 */
#ifndef CTRACE_LTTNG_FORMAT_H
#define CTRACE_LTTNG_FORMAT_H

/* A thread restates its open calls after this many entries, unless they are very many. */
enum {
	RESTATE_ENTRIES = 2048,
};

#endif
