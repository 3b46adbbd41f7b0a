/*
 * One function of the source may be several in the object file, which call each other: a part that
 * was split off, or the variants of a constructor or destructor. Those calls do not count.
 */
#ifndef CTRACE_CONTINUATIONS_H
#define CTRACE_CONTINUATIONS_H

#include "plugin/functions/source_function.h"

/* Before lowering: notes where the current function hands over to another of its variants. */
void continuations_find(const source_function &source, gimple_seq body);

/* Whether it is a deleting destructor that destroys nothing, since `operator delete` does that. */
bool only_calls_destroying_delete(tree function, gimple_seq body);

/* Whether a call of `callee`, at `where` in the current function, goes on with an open call. */
bool call_is_continuation(tree callee, location_t where);

/* The same for the inlined call that `block` lies in. */
bool inlined_call_is_continuation(tree block);

/* The outermost block of the inlined call that `block` lies in, or NULL. */
tree inlined_call_around(tree block);

/* The function whose source `block` is of: an inlined one, or else the current one. */
tree function_around(tree block);

#endif
