/* Records marks, counters and flows. */
#ifndef CTRACE_RUNTIME_EVENTS_H
#define CTRACE_RUNTIME_EVENTS_H

#include "runtime/calls/transaction.h"

/* `event` has CTRACE_FUNCTION_EVENT, and `words` are its caption's. */
void events_write(struct transaction *tx, const struct ctrace_function *event,
		  const uint64_t *words);

#endif
