/*
 * Adds up every measure by function, and by caller and call site. It keeps no paths, so it is exact
 * however deep or varied the calls are.
 */
#ifndef CTRACE_SITE_GRAPH_H
#define CTRACE_SITE_GRAPH_H

#include "converters/analysis/recursion.h"
#include "converters/model/call.h"

struct site_arc {
	const struct function *caller; /* NULL for calls that are roots */
	const struct function *callee;
	const struct site *site;
	int64_t self[MEASURE_COUNT]; /* the callee's, in these calls */
	/* With callees. A call inside another of its function adds nothing, as in `report`. */
	int64_t total[MEASURE_COUNT];
	uint32_t *open; /* how often the callee is on the stack: see recursion.h */
};

struct site_graph {
	struct consumer consumer; /* uses call.data */
	struct recursion recursion;
	GPtrArray *arcs;
	GHashTable *by_ends;
	GHashTable *open_counts; /* by function */
	GPtrArray *recent;       /* by the index of a site: its latest arc, or NULL */
};

struct site_graph *site_graph_new(void);
void site_graph_free(struct site_graph *graph);

/* After reading: joins the builds of each function. */
void site_graph_finish(struct site_graph *graph);

#endif
