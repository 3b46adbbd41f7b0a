/*
 * Turns compact and packed records into named events, and lets other messages through.
 *
 * Babeltrace wants messages in order of time, but packed records arrive late, a thread at a time.
 * So everything waits until their senders have said that nothing older will follow.
 */
#ifndef CTRACE_BABELTRACE_UNPACKER_H
#define CTRACE_BABELTRACE_UNPACKER_H

#include <babeltrace2/babeltrace.h>

struct unpacker;

struct unpacker *unpacker_new(bt_self_message_iterator *iterator);
void unpacker_free(struct unpacker *unpacker);

/* Takes over the reference to the message. */
void unpacker_put(struct unpacker *unpacker, const bt_message *message);
void unpacker_end(struct unpacker *unpacker);

/* Returns NULL if none is due. */
const bt_message *unpacker_get(struct unpacker *unpacker);

#endif
