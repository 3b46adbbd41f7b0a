/*
 * One source function may become several functions that call each other: a clone that function
 * splitting made (f.part.0), or the variants of a constructor or destructor. A call between them is
 * a continuation: it continues the call that is already open, and is not counted.
 */
#ifndef CTRACE_CONTINUATIONS_H
#define CTRACE_CONTINUATIONS_H

#include "plugin/functions/source_function.h"

/* Call before lowering. Notes where the current function calls another variant of itself. */
void continuations_find(const source_function &source, gimple_seq body);

/* Whether `function` is a deleting destructor that leaves all work to `operator delete`. */
bool only_calls_destroying_delete(tree function, gimple_seq body);

/* Whether a call of `callee`, at `where` in the current function, is a continuation. */
bool call_is_continuation(tree callee, location_t where);

/* The same for the inlined call that `block` lies in. */
bool inlined_call_is_continuation(tree block);

/* The outermost block of the inlined call that `block` lies in, or NULL. */
tree inlined_call_around(tree block);

/* The function that `block` came from: an inlined function, or else the current one. */
tree function_around(tree block);

#endif
