/* What is known about the function that a call goes to. */
#ifndef CTRACE_CALLEES_H
#define CTRACE_CALLEES_H

#include "plugin/base/gcc_api.h"

struct callee {
	location_t location = UNKNOWN_LOCATION; /* of the call */
	tree function = NULL_TREE;     /* NULL for an indirect call, and for GCC's own libcalls */
	rtx address = NULL_RTX;        /* the target of an indirect call; set only in RTL */
	uint32_t name_hash = 0;        /* 0 for an indirect call */
	bool continues_caller = false; /* see continuations.h */
	bool returns = true;
	bool returns_twice = false; /* as setjmp() does */
	bool names_thread = false;
	bool is_stub = false; /* it may go through a stub that jumps; only a probe_site knows */
};

callee callee_of(const rtx_insn *call);
callee callee_of(const gcall *call);

/*
 * Whether calls can end with no exit probe while the callee runs: by a tail call into unprobed
 * code, a switch of fibers or a longjmp. A probe after the call then tells the runtime so.
 */
bool callee_may_return_unseen(const callee &target);

/* Whether the callee is noreturn, or one of the exec functions. */
bool callee_may_never_return(const callee &target);

/*
 * Returns an assembler expression: the first value of the switch that the probe after the call
 * tests. A callee that comes later in the file may turn out to need no such probe. So the value is
 * set by callees_write_switches() at the end of the file.
 */
std::string callee_switch(const callee &target);
void callees_write_switches();

/*
 * A GIMPLE pass that turns two kinds of tail call back into calls. A call that names a thread needs
 * a probe after it. A callback that jumped into a system library would return to unprobed code with
 * no exit probe, and be charged all the time until the next probe. Neither can be part of a loop of
 * tail calls, so the stack stays bounded.
 */
unsigned callees_undo_tail_calls(function *current);

/* Whether such a tail call was nearly all that the current function does. */
bool callees_current_only_forwards();

/* An RTL pass that notes the function's tail calls, which decide whether it may return unseen. */
unsigned callees_summarise(function *current);

#endif
