/*
 * What code compiled with -fplugin-arg-ctrace-instructions and the recorder agree on.
 *
 * Each module with counted code has CTRACE_COUNTERS thread-local words, at an offset from the
 * thread pointer that is the same in every thread. The code is cut into segments at each call and
 * each probe. A segment adds its length to one of the words, whether or not anything records:
 *
 *	addq	$LENGTH, %fs:counters@tpoff+8*N
 *
 * That is one instruction, so a signal handler's additions are never lost. No probe lies between a
 * segment and its addition, so the growth between two probes belongs to the call that was innermost
 * at the time. Only the sum of the words has a meaning. There are several so that an addition does
 * not have to wait for the previous one.
 *
 * A module's words are 0 in a new thread, and in every thread when the module is loaded. They only
 * grow, and a forked child inherits them. Another module may reuse a detached one's offset.
 */
#ifndef CTRACE_INSTRUCTIONS_ABI_H
#define CTRACE_INSTRUCTIONS_ABI_H

#include <stdint.h>

#define CTRACE_COUNTERS 4

/* Each module has its own hidden copy. The function is struct ctrace_module's counter_offset. */
#define CTRACE_COUNTERS_SYMBOL "__ctrace_counters_2"
#define CTRACE_COUNTER_OFFSET_SYMBOL "__ctrace_counter_offset_2"

/* The instructions that this thread has executed in the module whose counters lie at `offset`. */
static inline uint64_t ctrace_counters_sum(uintptr_t thread_pointer, long offset)
{
	const volatile uint64_t *counters = (const volatile uint64_t *)(thread_pointer + offset);

	return counters[0] + counters[1] + counters[2] + counters[3];
}

#endif
