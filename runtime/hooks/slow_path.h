/* The ways that can take any probe: a planned step, and failing that an exclusive one. */
#ifndef CTRACE_SLOW_PATH_H
#define CTRACE_SLOW_PATH_H

#include "runtime/calls/listeners.h"
#include "runtime/calls/transaction.h"
#include "runtime/session/heap.h"

/* With a session daemon up and no session, this is all that a probe does. */
static inline __attribute__((always_inline)) bool is_idle(const struct recorder *recorder)
{
	return recorder && recorder->missed_calls && !recorder->guests &&
	       recorder->generation == unforked.generation &&
	       (recorder->broken || !lttng_wants_calls());
}

void follow(struct probe *probe);

/* A probe that only charges instructions. */
void follow_nothing(void);

heap_listener follow_heap;

#endif
