/*
 * Has the LTTng provider send a thread's records, at the end of the probe that wrote them.
 *
 * LTTng-UST must finish an event that it has begun, or its buffer jams. So the provider runs with
 * signals masked, unless any handler that could interrupt it has an entry probe. That probe then
 * lets the provider finish before the handler can jump away or exit.
 */
#ifndef CTRACE_SENDING_H
#define CTRACE_SENDING_H

#include "runtime/calls/transaction.h"

enum {
	SENDING_STACK_BYTES = 32 << 10 /* that must be free on the thread's own stack */
};

/* Before the first probe. */
void sending_start(void);

/* These three are for the masked path. `probe` is NULL at the thread's end. */

/* Before the transaction, if it has interrupted a sending: that may have been left for good. */
void sending_check_for_jump(struct recorder *recorder, const struct probe *probe);
void sending_send_masked(struct transaction *tx, const struct probe *probe, uint64_t ticks);
void sending_end_masked(struct recorder *recorder);

/* The rest send with no system call, and exist only for the x86-64 probe. */

static inline __attribute__((always_inline)) bool sending_is_due(const struct recorder *recorder)
{
	return recorder->lttng.is_sent_quickly &&
	       recorder->position != recorder->lttng.sent_position;
}

bool quick_send_suits_process(void);

/* Returns false if the masked path must do it. */
bool quick_send(struct recorder *recorder, uintptr_t stack);

/* If the probe is the entry of a signal handler that has interrupted a sending, finishes that. */
void quick_send_finish(struct recorder *recorder, const struct probe *probe);

#endif
