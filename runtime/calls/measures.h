/* Charges bytes and instructions to the innermost call. */
#ifndef CTRACE_MEASURES_H
#define CTRACE_MEASURES_H

#include "runtime/calls/transaction.h"

/* Does all that a probe, or the heap watcher, asks of a step. */
void measures_apply(struct transaction *tx, struct probe *probe);

#endif
