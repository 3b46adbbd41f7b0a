/* All that the HTML page shows, gathered in one reading. */
#ifndef CTRACE_OVERVIEW_H
#define CTRACE_OVERVIEW_H

#include "converters/analysis/path_tree.h"
#include "converters/analysis/profile.h"
#include "converters/model/fanout.h"

struct overview {
	struct fanout fanout; /* its branches are the profile and the tree */
	struct run *run;
	struct profile *profile;
	struct path_tree *tree; /* its columns are the measures */
};

/* `run` is the one about to be read; only overview_finish() needs it. */
struct overview *overview_new(struct run *run, uint32_t max_depth);

/* Call it once, after reading, also if that failed. */
void overview_finish(struct overview *overview);
void overview_free(struct overview *overview);

struct overview_group {
	const char *name;
	uint64_t calls;
	uint64_t self_ns;
	uint64_t total_ns; /* with any of its functions on the stack */
	bool calls_estimated;
};

/* The groups that had calls, as struct overview_group. */
GArray *overview_groups(const struct overview *overview);

#endif
