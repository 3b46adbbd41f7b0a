/* What the page's first reading gathers: all sums, and the plan for its timeline. */
#ifndef CTRACE_OVERVIEW_H
#define CTRACE_OVERVIEW_H

#include "converters/analysis/path_tree.h"
#include "converters/analysis/profile.h"
#include "converters/analysis/site_graph.h"
#include "converters/model/fanout.h"
#include "converters/writers/html/timeline_plan.h"

struct overview {
	struct fanout fanout;
	struct run *run;
	struct profile *profile;     /* in the end, by falling total time */
	struct site_graph *sites;    /* or NULL */
	struct path_tree *by_thread; /* its columns are the measures */
	struct timeline_plan *plan;
	/* After overview_finish(). */
	struct path_tree *tree; /* of all threads together */
	uint32_t *joined_paths; /* the path in `tree` for each in `by_thread` */
	bool *is_on_a_path;     /* by function */
};

/* `run` is the one about to be read. */
struct overview *overview_new(struct run *run, uint32_t max_depth, bool with_sites);

/* Call it once, after reading, also if that failed. `max_calls` is for the plan. */
void overview_finish(struct overview *overview, uint64_t max_calls);
void overview_free(struct overview *overview);

static inline bool row_was_seen(const struct row *row)
{
	return row->calls || row->total_ns;
}

#endif
