/* Records marks, counters, flows and results. */
#ifndef CTRACE_RUNTIME_EVENTS_H
#define CTRACE_RUNTIME_EVENTS_H

#include "runtime/calls/transaction.h"

/* `event` has CTRACE_FUNCTION_EVENT, and `words` are its caption's. */
void events_write(struct transaction *tx, const struct ctrace_function *event,
		  const uint64_t *words);

/* Writes an EXTENSION_CAPTION or an EXTENSION_RESULT. */
void events_write_caption(struct transaction *tx, enum trace_extension_kind kind,
			  const struct trace_caption *fields, const char *pattern);

#endif
