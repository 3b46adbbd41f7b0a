/* All that the HTML page shows, gathered in one reading. */
#ifndef CTRACE_OVERVIEW_H
#define CTRACE_OVERVIEW_H

#include "converters/analysis/call_context.h"
#include "converters/analysis/fanout.h"
#include "converters/analysis/path_tree.h"
#include "converters/analysis/profile.h"

struct overview {
	struct fanout fanout; /* feeds the profile, the tree and the lists of longest calls */
	struct run *run;
	struct profile *profile;
	struct path_tree *tree; /* its columns are the measures */
	struct longest_by_function *longest;
};

/* `run` is the one about to be read; only overview_finish() needs it. */
struct overview *overview_new(struct run *run, uint32_t max_depth);

/* Call it once, after reading, also if that failed. */
void overview_finish(struct overview *overview);
void overview_free(struct overview *overview);

/* The longest calls of the function in all builds, longest first. */
const struct longest_calls *overview_longest_calls(const struct overview *overview,
						   const struct function *function);

struct overview_group {
	char *name;
	uint64_t calls;
	uint64_t self_ns;
	uint64_t total_ns; /* with any of its functions on the stack */
};

/* The groups that had calls, as struct overview_group. */
GArray *overview_groups(const struct overview *overview);

#endif
