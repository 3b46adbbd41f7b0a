/*
 * Applies probes to the shadow stack, and repairs it after what no probe reports: longjmp(),
 * exceptions, signals, fiber switches and the unprobed end of a tail chain. So the calls in the
 * records nest perfectly. A frame's address tells which open call a probe belongs to.
 */
#ifndef CTRACE_STACK_REPAIR_H
#define CTRACE_STACK_REPAIR_H

#include "runtime/calls/transaction.h"

void repair_and_apply(struct transaction *tx, const struct probe *probe);

/* For unprobed code that runs at `stack`: ends the calls that a jump into it has left. */
void repair_close_abandoned(struct transaction *tx, uintptr_t stack);

#endif
