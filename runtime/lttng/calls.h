/*
 * Sends a thread's calls, and what happens inside them, as self-describing events.
 *
 * A reader may get any subset of them: sessions filter, overflow, start late and are cut into
 * snapshots. So each call has a serial number, and an entry names its caller's. Now and then a
 * thread also restates its open calls, and sends its counts.
 */
#ifndef CTRACE_LTTNG_CALLS_H
#define CTRACE_LTTNG_CALLS_H

#include "runtime/lttng/sender.h"

/* `caption` is an entry's, or NULL. Returns false when out of memory. */
bool calls_send(struct sender *sender, const struct record *record, const struct record *caption);

/* Restates the thread and its calls if that is due. calls_send() does so by itself. */
void calls_catch_up(struct sender *sender, uint64_t ticks);

void calls_send_name(uint32_t pid, uint32_t tid, const char *name);

#endif
