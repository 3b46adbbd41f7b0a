#include "converters/sharing/arc_graph.h"

#include "common/base/array.h"

bool arc_graph_init(struct arc_graph *graph)
{
	*graph = (struct arc_graph){ .vertices = calloc(1, sizeof *graph->vertices),
				     .arcs = calloc(1, sizeof *graph->arcs),
				     .vertex_count = 1,
				     .arc_count = 1 };
	return graph->vertices && graph->arcs;
}

void arc_graph_clear(struct arc_graph *graph)
{
	free(graph->vertices);
	free(graph->arcs);
	free(graph->vertex_by_function.slots);
	free(graph->arc_by_site.slots);
}

uint32_t arc_graph_vertex(struct arc_graph *graph, struct function *function)
{
	uint32_t known = index_map_find(&graph->vertex_by_function, 0, function->index);

	if (known ||
	    !array_make_room(&graph->vertices, graph->vertex_count, sizeof *graph->vertices) ||
	    !index_map_add(&graph->vertex_by_function, 0, function->index, graph->vertex_count))
		return known;
	graph->vertices[graph->vertex_count] = (struct vertex){ .function = function };
	return graph->vertex_count++;
}

uint32_t arc_graph_arc(struct arc_graph *graph, struct function *caller, const struct site *site)
{
	uint32_t from = caller ? arc_graph_vertex(graph, caller) : 0;

	if (caller && !from)
		return 0;

	uint32_t known = index_map_find(&graph->arc_by_site, from, site->index);

	if (known)
		return known;

	uint32_t to = arc_graph_vertex(graph, site->function);

	if (!to || !array_make_room(&graph->arcs, graph->arc_count, sizeof *graph->arcs) ||
	    !index_map_add(&graph->arc_by_site, from, site->index, graph->arc_count))
		return 0;
	graph->arcs[graph->arc_count] = (struct known_arc){
		.site = site, .caller = from, .callee = to, .next = graph->vertices[from].first_arc
	};
	graph->vertices[from].first_arc = graph->arc_count;
	graph->vertices[to].is_called |= from != to;
	return graph->arc_count++;
}

static void add_vertex(struct vertex *sum, const struct vertex *more)
{
	for (unsigned i = 0; i < STRETCHES; i++) {
		sum->cost_ns[i] += more->cost_ns[i];
		sum->checks[i].sampled_ns += more->checks[i].sampled_ns;
		sum->checks[i].timer_ns += more->checks[i].timer_ns;
	}
}

bool arc_graph_merge(struct arc_graph *into, const struct arc_graph *from)
{
	add_vertex(&into->vertices[0], &from->vertices[0]);
	for (uint32_t i = 1; i < from->vertex_count; i++) {
		uint32_t vertex = arc_graph_vertex(into, from->vertices[i].function->merged_into);

		if (!vertex)
			return false;
		add_vertex(&into->vertices[vertex], &from->vertices[i]);
	}
	for (uint32_t i = 1; i < from->arc_count; i++) {
		const struct known_arc *arc = &from->arcs[i];
		const struct function *caller = from->vertices[arc->caller].function;
		uint32_t number = arc_graph_arc(into, caller ? caller->merged_into : NULL,
						arc->site->merged_into);

		if (!number)
			return false;
		for (unsigned stretch = 0; stretch < STRETCHES; stretch++)
			into->arcs[number].calls[stretch] += arc->calls[stretch];
	}
	return true;
}
