#include "converters/analysis/call_graph.h"

/* A node on the explicit stack of a depth-first search. Call chains can be too long to recurse. */
struct node_visit {
	struct node *node;
	guint next_arc;
};

/* Appends the unseen nodes that can be reached from `start` to `finished`, in post-order. */
static void walk(const struct call_graph *graph, struct node *start, bool backwards, bool *seen,
		 GPtrArray *finished)
{
	if (seen[start->row->index])
		return;

	g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(struct node_visit));

	seen[start->row->index] = true;
	g_array_append_val(path, ((struct node_visit){ start, 0 }));
	while (path->len) {
		struct node_visit *visit = &g_array_index(path, struct node_visit, path->len - 1);
		const GPtrArray *arcs = backwards ? visit->node->callers : visit->node->callees;

		if (visit->next_arc == arcs->len) {
			g_ptr_array_add(finished, visit->node);
			g_array_set_size(path, path->len - 1);
			continue;
		}

		const struct arc *arc = arcs->pdata[visit->next_arc++];
		const struct row *next = backwards ? arc->caller : arc->callee;

		if (!seen[next->index])
			g_array_append_val(
				path, ((struct node_visit){ call_graph_node(graph, next), 0 }));
		seen[next->index] = true;
	}
}

static void add_cycle(struct call_graph *graph, GPtrArray *members)
{
	struct node *cycle = g_new0(struct node, 1);

	cycle->members = g_ptr_array_ref(members);
	for (guint i = 0; i < members->len; i++) {
		struct node *member = members->pdata[i];

		member->cycle = cycle;
		cycle->self_ns += member->self_ns;
	}
	g_ptr_array_add(graph->entries, cycle);
}

/* Cycles are the strongly connected components, found with Kosaraju's algorithm. */
static void find_cycles(struct call_graph *graph)
{
	bool *seen = g_new0(bool, graph->function_count);
	bool *placed = g_new0(bool, graph->function_count);
	g_autoptr(GPtrArray) finished = g_ptr_array_new();

	for (uint32_t i = 0; i < graph->function_count; i++)
		walk(graph, &graph->functions[i], false, seen, finished);
	for (guint i = finished->len; i--;) {
		g_autoptr(GPtrArray) members = g_ptr_array_new();

		walk(graph, finished->pdata[i], true, placed, members);
		if (members->len > 1)
			add_cycle(graph, members);
	}
	g_free(seen);
	g_free(placed);
}

bool call_graph_is_inner(const struct call_graph *graph, const struct arc *arc)
{
	const struct node *cycle = call_graph_node(graph, arc->callee)->cycle;

	return arc->caller == arc->callee ||
	       (cycle && arc->caller && call_graph_node(graph, arc->caller)->cycle == cycle);
}

/*
 * An outer arc is one that is not call_graph_is_inner(). It is never on the stack twice, nor below
 * another outer arc that leaves the same cycle, because either would put its callee in that cycle.
 * So the times of outer arcs can be added.
 */
static void count_arc(struct call_graph *graph, const struct arc *arc)
{
	struct node *callee = call_graph_node(graph, arc->callee);
	struct node *caller = arc->caller ? call_graph_node(graph, arc->caller) : NULL;
	bool inner = call_graph_is_inner(graph, arc);

	if (caller == callee) {
		callee->inner_calls += arc->calls;
		return;
	}
	callee->outer_calls += arc->calls;
	if (callee->cycle)
		*(inner ? &callee->cycle->inner_calls : &callee->cycle->outer_calls) += arc->calls;
	if (!caller || inner)
		return;
	caller->children_ns += arc->total_ns;
	if (caller->cycle)
		caller->cycle->children_ns += arc->total_ns;
}

uint64_t call_graph_arc_self_ns(const struct call_graph *graph, const struct arc *arc)
{
	const struct node *callee = call_graph_node(graph, arc->callee);
	const struct node *whole = callee->cycle ? callee->cycle : callee;
	uint64_t whole_ns = whole->self_ns + whole->children_ns;

	if (!callee->cycle && !callee->inner_calls)
		return arc->self_ns;
	/*
	 * The profile does not record which outer call began a recursion, so the outer arcs share
	 * the self time in proportion to their total times.
	 */
	return whole_ns ? (unsigned __int128)arc->total_ns * whole->self_ns / whole_ns : 0;
}

static int compare_entries(const void *left, const void *right)
{
	const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;
	uint64_t a_ns = a->self_ns + a->children_ns, b_ns = b->self_ns + b->children_ns;

	if (a_ns != b_ns)
		return a_ns < b_ns ? 1 : -1;
	if (!a->row || !b->row)
		return !!a->row - !!b->row;
	if (a->outer_calls != b->outer_calls)
		return a->outer_calls < b->outer_calls ? 1 : -1;
	return strcmp(a->row->name, b->row->name);
}

static void number_entries(struct call_graph *graph)
{
	uint32_t cycle_count = 0;

	g_ptr_array_sort(graph->entries, compare_entries);
	for (guint i = 0; i < graph->entries->len; i++) {
		struct node *node = graph->entries->pdata[i];

		node->number = i + 1;
		if (node->members) {
			node->cycle_number = ++cycle_count;
			g_ptr_array_sort(node->members, compare_entries);
		}
	}
}

struct call_graph *call_graph_new(const struct profile *profile)
{
	struct call_graph *graph = g_new(struct call_graph, 1);

	graph->function_count = profile->rows->len;
	graph->functions = g_new(struct node, graph->function_count);
	graph->entries = g_ptr_array_new();
	for (uint32_t i = 0; i < graph->function_count; i++) {
		const struct row *row = profile->rows->pdata[i];

		graph->functions[i] = (struct node){ .row = row,
						     .callers = g_ptr_array_new(),
						     .callees = g_ptr_array_new(),
						     .self_ns = row->self_ns };
		g_ptr_array_add(graph->entries, &graph->functions[i]);
	}
	for (guint i = 0; i < profile->arcs->len; i++) {
		struct arc *arc = profile->arcs->pdata[i];

		if (!arc->caller) {
			call_graph_node(graph, arc->callee)->spontaneous = true;
			continue;
		}
		g_ptr_array_add(call_graph_node(graph, arc->callee)->callers, arc);
		g_ptr_array_add(call_graph_node(graph, arc->caller)->callees, arc);
	}
	find_cycles(graph);
	for (guint i = 0; i < profile->arcs->len; i++)
		count_arc(graph, profile->arcs->pdata[i]);
	number_entries(graph);
	return graph;
}

void call_graph_free(struct call_graph *graph)
{
	for (guint i = 0; i < graph->entries->len; i++) {
		struct node *node = graph->entries->pdata[i];

		if (node->row) {
			g_ptr_array_unref(node->callers);
			g_ptr_array_unref(node->callees);
		} else {
			g_ptr_array_unref(node->members);
			g_free(node);
		}
	}
	g_ptr_array_unref(graph->entries);
	g_free(graph->functions);
	g_free(graph);
}
