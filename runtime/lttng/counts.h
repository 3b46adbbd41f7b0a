/*
 * Sends what a thread's counters have risen by. The thread does so as it restates its calls, and
 * the sampler does in between, so that the counts of a quiet thread are soon in the trace.
 */
#ifndef CTRACE_LTTNG_COUNTS_H
#define CTRACE_LTTNG_COUNTS_H

#include "runtime/lttng/sender.h"

enum counts_holder {
	HELD_BY_NONE,
	HELD_BY_THREAD,
	HELD_BY_OTHER,
};

/* The lock guards a sender's definitions, its thread id and its counts. */
void counts_lock(struct sender *sender);
bool counts_try_lock(struct sender *sender);
void counts_unlock(struct sender *sender);

/* Needs the lock. They are final if the thread will count no more before it sends them again. */
void counts_send(struct sender *sender, bool is_final);

/*
 * Needs the lock. Whether the thread has not answered the sampler's last request. Its probes then
 * count nothing until it has called counts_go_on().
 */
bool counts_stand_still(const struct sender *sender);

/* These two are for the thread itself. The second is for each sending while it counts. */
void counts_send_own(struct sender *sender);
void counts_go_on(struct sender *sender);

/* For a process that is about to end. `ending` is the thread that ends it, or NULL. */
void counts_send_all(const struct sender *ending, bool have_all_ended);

/* Whether every session that takes calls would take these events too. */
bool counts_suit_sessions(void);

#endif
