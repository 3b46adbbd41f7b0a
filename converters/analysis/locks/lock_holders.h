/*
 * Finds who held the locks of some waits, or woke their waiters. Threads come in any order, so
 * that takes a reading of its own, after the one that has chosen the waits.
 */
#ifndef CTRACE_LOCK_HOLDERS_H
#define CTRACE_LOCK_HOLDERS_H

#include "converters/analysis/locks/lock_wait.h"

/* Reads all calls of the traces into the consumer, with no filter. Returns 0 or -1. */
typedef int trace_rereader(void *context, struct consumer *consumer);

/* For each struct lock_wait, and then for their causes. Returns what `read` does. */
int lock_holders_find(const GPtrArray *waits, trace_rereader *read, void *context);

#endif
