/*
 * Feeds a file trace to ctrace's decoder. Babeltrace delivers an event for each record, and this
 * turns the events back into records.
 */
#ifndef CTRACE_BABELTRACE_COMPACT_H
#define CTRACE_BABELTRACE_COMPACT_H

#include <babeltrace2/babeltrace.h>

#include "converters/model/call.h"

struct compact;

struct compact *compact_new(struct run *run, struct trace *trace, struct consumer *consumer);

/* Returns whether the message belongs to a file trace. */
bool compact_take(struct compact *compact, const bt_message *message);

/* The decoder holds an entry back in case a caption follows. Call this once none can. */
void compact_flush(struct compact *compact);

/* Frees `compact`. Returns whether it took any message. */
bool compact_finish(struct compact *compact);

#endif
