/* Handles any probe: on the slow path with a plan, and if that fails on the masked path. */
#ifndef CTRACE_SLOW_PATH_H
#define CTRACE_SLOW_PATH_H

#include "runtime/calls/transaction.h"
#include "runtime/session/heap.h"

/* While no backend wants the thread's calls, this test is all that a probe does. */
static inline __attribute__((always_inline)) bool is_idle(const struct recorder *recorder)
{
	return recorder && recorder->missed_calls && !recorder->tls_sharers &&
	       recorder_has_caught_up(recorder) && (recorder->broken || !lttng_wants_calls());
}

void handle_probe(struct probe *probe);

/* After a commit, if sending_is_due(). */
KEEPS_REGISTERS void handle_sending(struct recorder *recorder, uintptr_t stack);

/* A probe that only charges instructions. */
void handle_instructions(void);

/* Runs the callback in a transaction, unless no backend wants this thread's records. */
void handle_callback(struct callback callback);

/* If the thread counts calls, puts those that are under way on the shadow stack. */
void handle_counted_calls(void);

heap_listener handle_heap;

#endif
