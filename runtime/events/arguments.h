/* `record --args`: makes a caption of a call's arguments and result, by its body's layout. */
#ifndef CTRACE_RUNTIME_ARGUMENTS_H
#define CTRACE_RUNTIME_ARGUMENTS_H

#include "common/abi/argument_abi.h"
#include "runtime/calls/transaction.h"

/* As a hook found them. The indexes are those of enum ctrace_argument_place. */
struct registers {
	uint64_t words[CTRACE_ON_STACK];
};

/* These are for the innermost call, which has just begun, or is about to end. */
void arguments_write(struct transaction *tx, const struct registers *registers);
void arguments_write_result(struct transaction *tx, const struct registers *registers);

#endif
