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
	/* With callees. A call inside another of its function or site adds nothing: see below. */
	int64_t total[MEASURE_COUNT];
	uint32_t *open; /* how often the callee or site is on the stack: see recursion.h */
};

/* What makes a call a nested one, whose total is part of an outer call's. */
enum site_nesting {
	NESTED_IN_FUNCTION, /* so a function's arcs add up to its total */
	NESTED_AT_SITE      /* so each site has all the time that is spent under it */
};

struct site_graph {
	struct consumer consumer; /* uses call.data */
	struct recursion recursion;
	enum site_nesting nesting;
	GPtrArray *arcs;
	GHashTable *by_ends;
	GHashTable *open_counts; /* by function or by site */
	GPtrArray *recent;       /* by the index of a site: its latest arc, or NULL */
};

struct site_graph *site_graph_new(enum site_nesting nesting);
void site_graph_free(struct site_graph *graph);

/* After reading: joins the builds of each function. */
void site_graph_finish(struct site_graph *graph);

#endif
