/* Compares the old traces, which are read first, with the new ones. Each trace is one execution. */
#ifndef CTRACE_COMPARISON_H
#define CTRACE_COMPARISON_H

#include <glib.h>

#include "common/base/error.h"
#include "converters/analysis/path_tree.h"
#include "converters/analysis/runs/spread.h"
#include "converters/model/fanout.h"

enum side {
	SIDE_OLD,
	SIDE_NEW,
	SIDE_COUNT
};

/* The columns of comparison.tree. */
enum {
	COMPARISON_OLD,
	COMPARISON_NEW,
	COMPARISON_NEW_CALLS
};

enum verdict {
	VERDICT_SAME,
	VERDICT_NOISE,
	VERDICT_CHANGED,
	VERDICT_NEW,
	VERDICT_GONE
};

struct change {
	const struct function *function; /* NULL for the whole run */
	struct spread self[SIDE_COUNT];
	int64_t calls[SIDE_COUNT];
	enum verdict verdict;
	enum doubt doubt;       /* if time is compared */
	bool is_sampling_noise; /* the samples alone could have made the difference */
	bool calls_estimated;
	uint32_t path; /* the path in the tree that changed the most, or 0 */
};

static inline int64_t change_amount(const struct change *change)
{
	return change->self[SIDE_NEW].median - change->self[SIDE_OLD].median;
}

/* A limit that was given with --fail-above. */
struct gate {
	enum measure measure;
	double limit_percent;
	/* After comparison_finish(). */
	struct change whole;
	bool failed;
};

struct comparison {
	struct fanout fanout; /* feeds the tree and the sums */
	enum measure measure;
	uint32_t trace_counts[SIDE_COUNT];
	GArray *gates; /* struct gate; borrowed */
	struct path_tree *tree;
	unsigned measures; /* that the traces must have */
	struct sum_table *sums;
	/* After comparison_finish(). */
	struct change whole;
	GArray *changes; /* struct change, largest first */
	bool failed;
};

struct comparison *comparison_new(uint32_t old_traces, uint32_t new_traces, enum measure measure,
				  GArray *gates, uint32_t max_depth);
void comparison_free(struct comparison *comparison);

/* Returns -1 if a measure is missing, or if there are gates and the traces cannot decide them. */
int comparison_finish(struct comparison *comparison, struct run *run, struct error *error);

#endif
