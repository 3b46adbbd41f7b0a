/* Says so when waiting or system code has most of an output's time, and how to see past it. */
#ifndef CTRACE_TIME_SHARES_H
#define CTRACE_TIME_SHARES_H

#include "converters/analysis/path_tree.h"

/* It starts as zeros, but for `run`. */
struct time_shares {
	const struct run *run;
	uint64_t total_ns;
	uint64_t system_ns; /* that --hide-system would move; waits are not among it */
	uint64_t waited_ns;
	GHashTable *waits; /* those times by function, in the place of pointers; or NULL */
};

/* Advice names what its reader has at hand. */
enum advice_for {
	ADVICE_FOR_TABLE,
	ADVICE_FOR_PICTURE,
	ADVICE_FOR_PAGE
};

void time_shares_add(struct time_shares *shares, const struct function *function, uint64_t self_ns,
		     uint64_t calls, bool has_caller);

/* Frees the shares, and returns sentences to g_strfreev(). */
char **time_shares_advice(struct time_shares *shares, enum advice_for output);

/* The same for a finished tree, whose columns of calls and of time are given. */
char **time_shares_of_paths(const struct path_tree *tree, const struct run *run,
			    uint32_t calls_column, uint32_t time_column, enum advice_for output);

#endif
