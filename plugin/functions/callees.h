/* What is known of a call instruction's callee. */
#ifndef CTRACE_CALLEES_H
#define CTRACE_CALLEES_H

#include "plugin/base/gcc_api.h"

struct callee {
	location_t location = UNKNOWN_LOCATION; /* of the call */
	tree function = NULL_TREE; /* NULL if the call is indirect, or the compiler's own */
	rtx address = NULL_RTX;    /* of an indirect call, once there is RTL */
	uint32_t name_hash = 0;    /* 0 if it is indirect */
	bool continues_caller = false;
	bool returns = true;
	bool names_thread = false;
	bool lands = false; /* it returns twice, as setjmp() does */
};

callee callee_of(const rtx_insn *call);
callee callee_of(const gcall *call);

/*
 * Whether a probe must follow the call. After a tail call into unprobed code, a switch of fibers or
 * a jump, calls end with no exit probe.
 */
bool callee_needs_watching(const callee &target);

/*
 * A callback that jumps into a system library returns to unprobed code unseen, and would be charged
 * all the time until the next probe. Such a jump is no part of a loop, so it can become a call.
 */
void calls_keep_callback_exits(function *current);

/* Finds the calls that name a thread. A probe follows them, so none stays a tail call. */
void calls_find_thread_naming(function *current);

/* Notes what the tail calls of the current function mean for its callers. */
void calls_summarise(bool probed);

/*
 * A callee that comes later in the file has to be watched in case. This is an expression for the
 * assembler, which is 1 if that turns out to be needless, and else 0.
 */
std::string callee_verdict(const callee &target);

/* At the end of the file. */
void calls_write_verdicts();

#endif
