/*
 * A thunk adjusts `this` or a covariant result around a virtual function. GCC may inline the
 * function into it, so a thunk that is compiled as a function has that function's probes. Where it
 * still calls the function, the call continues the thunk's and does not count again.
 */
#ifndef CTRACE_THUNKS_H
#define CTRACE_THUNKS_H

#include "plugin/functions/source_function.h"

/*
 * Before lowering. Returns whether it is the function that a pointer to a lambda points to, which
 * from then on is a thunk of that lambda.
 */
bool thunks_adopt_lambda_entry(tree function, gimple_seq body);

/* Returns NULL unless it is a thunk, or a clone of one, whose target this file defines. */
source_function *thunk_target_source(tree function);

void thunks_register();

#endif
