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

/* The smallest page size of any processor, and the unit in which a trace's files grow. */
enum {
	MACHINE_PAGE_BYTES = 4096
};

/* Before the first probe. `find_in_libc` gives a function that the program cannot have replaced. */
void machine_start(void *(*find_in_libc)(const char *name));

/* Whether the cycle counter runs at one rate, also while the processor sleeps. */
bool machine_cycles_are_steady(void);

void machine_run_on_stack(void *argument, void (*run)(void *), void *stack_top);

/* Keeps valgrind from taking a switch to this stack for a huge frame. */
void machine_declare_stack(const void *bottom, const void *top);

/* Keeps valgrind from reporting this thread's reads of dead frames. */
void machine_hush_valgrind(bool hush);

/* Runs code that may use vector registers and floating point, and leaves no sign of that. */
void machine_run_keeping_vectors(void *argument, void (*run)(void *));

#endif
