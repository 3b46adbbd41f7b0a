/* The calls that come through a stub: see common/abi/library_abi.h. */
#ifndef CTRACE_LIBRARY_CALLS_H
#define CTRACE_LIBRARY_CALLS_H

#include "runtime/calls/transaction.h"

/* Whether a stub's call is to be opened. It is not if the function has probes of its own. */
bool library_call_is_wanted(struct transaction *tx, const struct ctrace_body *stub);

#endif
