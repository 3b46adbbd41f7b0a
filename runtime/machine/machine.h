/* All that the recorder needs of the processor. */
#ifndef CTRACE_RUNTIME_MACHINE_H
#define CTRACE_RUNTIME_MACHINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef CTRACE_PORTABLE
#include "runtime/machine/machine_portable.h"
#else
#include "runtime/machine/machine_x86_64.h"
#endif

/* The smallest that there is, and the unit of a trace's files. */
enum {
	MACHINE_PAGE_BYTES = 4096
};

/* Before the first probe. */
void machine_start(void);

/* Whether the cycle counter runs at one rate, also while the processor sleeps. */
bool machine_cycles_are_steady(void);

/* Whether a function that returns to `address` is a signal handler. */
bool machine_is_signal_return(uintptr_t address);

/* Whether the direct call that returns to `address` leads to `function`, maybe through the PLT. */
bool machine_call_leads_to(uintptr_t address, uintptr_t function);

/* The same for the direct jump at `address`. */
bool machine_jump_leads_to(uintptr_t address, uintptr_t function);

/* Whether `target` is where a function begins, given where its code is said to begin. */
static inline bool machine_is_entry_of(uintptr_t target, uintptr_t function)
{
	/* Before that there may be room for patching, or a call of mcount(). */
	enum {
		MAX_PREFIX_BYTES = 16
	};

	return function - target < MAX_PREFIX_BYTES;
}

void machine_run_on_stack(void *argument, void (*run)(void *), void *stack_top);

/* Keeps valgrind from taking a switch to this stack for a huge frame. */
void machine_declare_stack(const void *bottom, const void *top);

/* Keeps it from reporting the recorder's looks at dead frames, in this thread. */
void machine_hush_valgrind(bool hush);

/* Runs code that may use vector registers and floating point, and leaves no sign of that. */
void machine_run_keeping_vectors(void *argument, void (*run)(void *));

#endif
