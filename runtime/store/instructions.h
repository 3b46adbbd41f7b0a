/* Reads the thread-local counters that modules compiled with `instructions` add to. */
#ifndef CTRACE_RUNTIME_INSTRUCTIONS_H
#define CTRACE_RUNTIME_INSTRUCTIONS_H

#include <stdbool.h>

#include "common/abi/instructions_abi.h"
#include "runtime/machine/machine.h"

enum {
	MAX_COUNTED_MODULES = 64
};

struct instructions_seen {
	uint32_t modules;
	struct counters_seen {
		long offset; /* 0 once the module is detached */
		uint64_t sum;
		uint32_t serial; /* of the module */
	} of[MAX_COUNTED_MODULES];
};

/* With the process's lock, before advancing the generation. Returns false if there are too many. */
bool instructions_add_module(long offset);
void instructions_remove_module(long offset);

/* After a change of modules, or for a new thread, whose earlier instructions belong to no call. */
void instructions_catch_up(struct instructions_seen *seen, bool is_new_thread);

/* How many were executed since the last time. */
static inline uint64_t instructions_take(struct instructions_seen *seen)
{
	uint64_t taken = 0;

	for (struct counters_seen *each = seen->of; each < seen->of + seen->modules; each++) {
		uint64_t before = __atomic_load_n(&each->sum, __ATOMIC_ACQUIRE);
		uint64_t now = each->offset
				       ? ctrace_counters_sum(machine_thread_pointer(), each->offset)
				       : before;

		/*
		 * If a signal handler's probe came between, it has charged these to the same call.
		 */
		taken += machine_replace(&each->sum, before, now) ? now - before : 0;
	}
	return taken;
}

/* Leaves them for the next instructions_take(). */
static inline void instructions_give_back(struct instructions_seen *seen, uint64_t count)
{
	machine_add(&seen->of[0].sum, -count);
}

#endif
