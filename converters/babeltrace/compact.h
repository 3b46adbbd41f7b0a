/* Takes a file trace as Babeltrace reads it, an event for each record, to our own decoder. */
#ifndef CTRACE_BABELTRACE_COMPACT_H
#define CTRACE_BABELTRACE_COMPACT_H

#include <babeltrace2/babeltrace.h>

#include "converters/model/call.h"

struct compact;

struct compact *compact_new(struct run *run, struct trace *trace, struct consumer *consumer);

/* Returns whether the message belongs to a file trace. */
bool compact_take(struct compact *compact, const bt_message *message);

/* Hands on the entries that wait for a caption, when it is known that none will come. */
void compact_flush(struct compact *compact);

/* Frees it too. Returns whether it took any message. */
bool compact_finish(struct compact *compact);

#endif
