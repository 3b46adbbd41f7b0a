/* What is known of a call instruction's callee. */
#ifndef CTRACE_CALLS_H
#define CTRACE_CALLS_H

#include "plugin/gcc_api.h"

struct callee {
	tree function;      /* NULL if the call is indirect, or the compiler's own */
	rtx address;        /* set only if it is indirect */
	uint32_t name_hash; /* 0 if it is indirect */
	bool continues_caller;
};

callee callee_of(const rtx_insn *call);

/* After a tail call into unprobed code, or a switch of fibers, a call ends with no exit probe. */
bool callee_may_return_unseen(const rtx_insn *call, const callee &target);

/*
 * A callback that jumps into a system library returns to unprobed code unseen, and would be charged
 * all the time until the next probe. Such a jump is no part of a loop, so it can become a call.
 */
void calls_keep_callback_exits(function *current);

/* Notes what the tail calls of the current function mean for its callers. */
void calls_summarise(bool probed);

#endif
