/* The ways that can take any probe: a planned step, and failing that an exclusive one. */
#ifndef CTRACE_FOLLOW_H
#define CTRACE_FOLLOW_H

#include "runtime/heap.h"
#include "runtime/listeners.h"
#include "runtime/step.h"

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
