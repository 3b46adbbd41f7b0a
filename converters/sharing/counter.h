/* A counter that a stream has defined, and its last value. */
#ifndef CTRACE_COUNTER_H
#define CTRACE_COUNTER_H

#include "converters/model/run.h"

struct arc_counter {
	const struct site *site; /* NULL if it is not defined */
	struct function *caller; /* NULL for calls that are roots */
	uint32_t work;           /* the units that one call costs */
	uint64_t value;
};

/* Whether it counts calls, and not entries into a part that was split off the caller. */
static inline bool counter_counts_calls(const struct arc_counter *counter)
{
	return !(counter->site->flags & SITE_CONTINUES_CALLER) ||
	       counter->caller != counter->site->function;
}

#endif
