/* Does all that a probe asks of a transaction, on the slow path and on the masked path alike. */
#ifndef CTRACE_DISPATCH_H
#define CTRACE_DISPATCH_H

#include "runtime/calls/transaction.h"

void dispatch_probe(struct transaction *tx, struct probe *probe);

#endif
