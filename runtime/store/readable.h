/*
 * Tells whether a probe may read an address that the program has given it.
 *
 * Only the kernel knows, and asking it costs far more than a probe. Its answer is remembered for
 * memory that cannot be unmapped unnoticed: the running modules and the heaps of glibc's malloc().
 * Nothing tells of munmap(), so for any other page it is asked each time.
 */
#ifndef CTRACE_READABLE_H
#define CTRACE_READABLE_H

#include "runtime/store/modules.h"

/* What is known to stay mapped during this probe. All zero is right anywhere. */
struct surroundings {
	uintptr_t stack_start, stack_bytes; /* the callers' frames */
	const struct module *modules[2];
};

/* These two answer for the whole page. */
bool readable_is_known(const struct surroundings *surroundings, uintptr_t address);
bool readable_ask_kernel(uintptr_t address);

#endif
