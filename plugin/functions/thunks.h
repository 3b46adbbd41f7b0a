/*
 * A thunk adjusts `this` or a covariant result around a virtual function. GCC may inline the
 * function into the thunk, so a thunk that is compiled as a function gets its target's probes. If
 * it still calls the target, that call is a continuation (continuations.h) and is not counted
 * again.
 */
#ifndef CTRACE_THUNKS_H
#define CTRACE_THUNKS_H

#include "plugin/functions/source_function.h"

/*
 * Call before lowering. Returns whether `function` is the static function through which a function
 * pointer calls a lambda. If so, it is treated as a thunk of that lambda from now on.
 */
bool thunks_adopt_lambda_entry(tree function, gimple_seq body);

/* Returns NULL unless `function` is a thunk, or a clone of one, whose target is in this file. */
source_function *thunk_target_source(tree function);

void thunks_register();

#endif
