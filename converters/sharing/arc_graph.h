/*
 * The arcs that one thread is known to have taken, with the calls that were counted on each.
 * Arcs without such calls are kept too, because they lead to callers that have no path.
 */
#ifndef CTRACE_ARC_GRAPH_H
#define CTRACE_ARC_GRAPH_H

#include "converters/model/run.h"
#include "converters/tables/index_map.h"

enum {
	STRETCHES = 3 /* before, between and after a consumer's cuts */
};

/* The time that each kind of sample gave a function, while its thread had a timer. */
struct timer_check {
	double sampled_ns; /* with the probes' cost */
	double timer_ns;   /* without that, and without the kernel's time */
};

/* A function. Vertex 0 stands for the code outside all calls. */
struct vertex {
	struct function *function;
	uint32_t first_arc; /* of those that leave it */
	bool is_called;
	double cost_ns[STRETCHES]; /* the part of the work of counting that lies in its own code */
	struct timer_check checks[STRETCHES];
};

/* Arc 0 is unused, and ends each list. */
struct known_arc {
	const struct site *site;
	uint32_t caller; /* a vertex */
	uint32_t callee;
	uint32_t next; /* with the same caller */
	uint64_t calls[STRETCHES];
};

struct arc_graph {
	struct vertex *vertices;
	struct known_arc *arcs;
	uint32_t vertex_count;
	uint32_t arc_count;
	struct index_map vertex_by_function;
	struct index_map arc_by_site;
};

/* Returns false when out of memory. The graph must be cleared even then. */
bool arc_graph_init(struct arc_graph *graph);
void arc_graph_clear(struct arc_graph *graph);

/* Finds or adds the vertex. Returns 0 when out of memory. */
uint32_t arc_graph_vertex(struct arc_graph *graph, struct function *function);

/* Finds or adds the arc. `caller` is NULL for a root. Returns 0 when out of memory. */
uint32_t arc_graph_arc(struct arc_graph *graph, struct function *caller, const struct site *site);

/* Adds a shard's graph, once that shard has been merged. Returns false when out of memory. */
bool arc_graph_merge(struct arc_graph *into, const struct arc_graph *from);

#endif
