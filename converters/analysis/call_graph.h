/* A finished profile by function, seen as gprof sees it: with cycles, and times that add up. */
#ifndef CTRACE_CALL_GRAPH_H
#define CTRACE_CALL_GRAPH_H

#include "converters/analysis/profile.h"

/* A function, or a whole cycle: a set of functions that all call each other, however indirectly. */
struct node {
	const struct row *row; /* NULL for a cycle */
	struct node *cycle;    /* that the function is in, or NULL */
	GPtrArray *members;    /* of a cycle */
	uint32_t cycle_number;
	uint32_t number;    /* from 1, in the order of call_graph.entries */
	GPtrArray *callers; /* struct arc, except the one for calls that are roots */
	GPtrArray *callees;
	bool spontaneous;     /* some of its calls are roots */
	uint64_t outer_calls; /* by other functions */
	uint64_t inner_calls; /* recursive; for a cycle, from one member to another */
	uint64_t self_ns;
	uint64_t children_ns; /* in callees other than itself and the members of its cycle */
};

struct call_graph {
	struct node *functions; /* by row.index */
	uint32_t function_count;
	GPtrArray *entries; /* functions and cycles, by falling time */
};

struct call_graph *call_graph_new(const struct profile *profile);
void call_graph_free(struct call_graph *graph);

static inline struct node *call_graph_node(const struct call_graph *graph, const struct row *row)
{
	return &graph->functions[row->index];
}

/* Whether the arc stays within one function or cycle. Another arc then includes its time. */
bool call_graph_is_inner(const struct call_graph *graph, const struct arc *arc);

/* How much of an outer arc's time was self time of the callee, or of the callee's cycle. */
uint64_t call_graph_arc_self_ns(const struct call_graph *graph, const struct arc *arc);

#endif
