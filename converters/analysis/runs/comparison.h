/* Compares the old traces, which are read first, with the new ones. Each trace is one execution. */
#ifndef CTRACE_COMPARISON_H
#define CTRACE_COMPARISON_H

#include <glib.h>
#include <stdlib.h>

#include "common/base/error.h"
#include "converters/analysis/path_tree.h"
#include "converters/analysis/runs/estimate.h"
#include "converters/model/fanout.h"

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
	struct estimate self;
	int64_t calls[SIDE_COUNT];
	enum verdict verdict;
	enum doubt doubt; /* if time is compared */
	bool calls_estimated;
	uint32_t path; /* the path in the tree that changed the most, or 0 */
};

static inline int64_t change_amount(const struct change *change)
{
	return change->self.typical[SIDE_NEW] - change->self.typical[SIDE_OLD];
}

static inline bool change_is_real(const struct change *change)
{
	return change->verdict != VERDICT_SAME && change->verdict != VERDICT_NOISE;
}

/* A limit that was given with --fail-above. */
struct gate {
	enum measure measure;
	double limit_percent;
	/* After comparison_finish(). */
	struct change whole;
	bool failed;
};

static inline bool gate_is_exceeded_by(const struct gate *gate, int64_t growth)
{
	return 100 * (double)growth >
	       gate->limit_percent * (double)llabs(gate->whole.self.typical[SIDE_OLD]);
}

struct comparison {
	struct fanout fanout; /* feeds the tree and the sums */
	enum measure measure;
	struct design design; /* has its pairs after comparison_finish() */
	GArray *gates;        /* struct gate; the caller's, which may be NULL for none */
	struct path_tree *tree;
	unsigned measures; /* that the traces must have */
	struct sum_table *sums;
	/* After comparison_finish(). */
	struct change whole;
	GArray *changes; /* struct change: the real ones, largest first, and then the noise */
	bool failed;
};

struct comparison *comparison_new(uint32_t old_traces, uint32_t new_traces, enum measure measure,
				  GArray *gates, uint32_t max_depth);
void comparison_free(struct comparison *comparison);

/* Returns -1 if a measure is missing, or if there are gates and the traces cannot decide them. */
int comparison_finish(struct comparison *comparison, struct run *run, struct error *error);

#endif
