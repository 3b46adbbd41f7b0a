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
