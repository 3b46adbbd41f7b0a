/*
 * Opens the counted calls that a thread's trail leads to, unless a jump or a return has left them.
 */
#ifndef CTRACE_TRAIL_FOLLOWING_H
#define CTRACE_TRAIL_FOLLOWING_H

#include "runtime/calls/transaction.h"

/*
 * Returns how many calls it has opened. `is_brief_sample` says that they are opened for a sample
 * that the thread has answered at once.
 */
uint32_t trail_follow(struct transaction *tx, const struct probe *probe, bool is_brief_sample);

#endif
