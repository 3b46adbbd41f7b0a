#include "converters/analysis/site_graph.h"

#include <string.h>

static guint hash_arc(const void *key)
{
	const struct site_arc *arc = key;

	return (arc->callee->index * 40503 + (arc->caller ? arc->caller->index + 1 : 0)) * 31 +
	       arc->site->line;
}

static gboolean same_arc(const void *left, const void *right)
{
	const struct site_arc *a = left, *b = right;

	return a->caller == b->caller && a->callee == b->callee && a->site->line == b->site->line &&
	       strcmp(a->site->path, b->site->path) == 0;
}

static struct site_arc *arc_between(struct site_graph *graph, const struct function *caller,
				    const struct function *callee, const struct site *site)
{
	struct site_arc key = { caller, callee, .site = site };
	struct site_arc *arc = g_hash_table_lookup(graph->by_ends, &key);

	if (arc)
		return arc;

	const void *nest = graph->nesting == NESTED_AT_SITE ? (const void *)site : callee;

	key.open = g_hash_table_lookup(graph->open_counts, nest);
	if (!key.open)
		g_hash_table_insert(graph->open_counts, (void *)nest,
				    key.open = g_new0(uint32_t, 1));
	arc = g_memdup2(&key, sizeof key);
	g_hash_table_add(graph->by_ends, arc);
	g_ptr_array_add(graph->arcs, arc);
	return arc;
}

static void count_open(void *item, int change)
{
	*((struct site_arc *)item)->open += change;
}

/* A call's data.number is the number of calls inside it. */
static void enter(struct consumer *self, struct thread *thread, struct call *call)
{
	struct site_graph *graph = (struct site_graph *)self;
	const struct function *caller = call->depth ? call_parent(call)->function : NULL;

	if (call->site->index >= graph->recent->len)
		g_ptr_array_set_size(graph->recent, (int)call->site->index + 1);

	struct site_arc **arc = (struct site_arc **)&graph->recent->pdata[call->site->index];

	if (!*arc || (*arc)->caller != caller)
		*arc = arc_between(graph, caller, call->function, call->site);
	if (!recursion_is_prepared(&graph->recursion, thread))
		recursion_prepare(&graph->recursion, thread);
	recursion_push(&graph->recursion, *arc);
	count_open(*arc, 1);
	call->data.number = 0;
}

static void leave(struct consumer *self, struct thread *thread, struct call *call)
{
	struct site_graph *graph = (struct site_graph *)self;

	if (graph->recursion.thread != thread)
		recursion_prepare(&graph->recursion, thread);

	struct site_arc *arc = recursion_pop(&graph->recursion);
	bool is_outermost = !--*arc->open;
	int64_t calls = call_self(call, MEASURE_CALLS) + (int64_t)call->data.number;
	int measures = call->flags & CALL_MEASURED ? MEASURE_COUNT : FIRST_CHARGED_MEASURE;

	for (int measure = 0; measure < measures; measure++) {
		arc->self[measure] += call_self(call, measure);
		if (is_outermost)
			arc->total[measure] +=
				measure == MEASURE_CALLS ? calls : call_total(call, measure);
	}
	if (call->depth)
		call_parent(call)->data.number += calls;
}

static void end_thread(struct consumer *self, struct thread *thread)
{
	recursion_end_thread(&((struct site_graph *)self)->recursion, thread);
}

static struct consumer *clone_consumer(const struct consumer *self)
{
	return &site_graph_new(((const struct site_graph *)self)->nesting)->consumer;
}

static void add_arc(struct site_arc *into, const struct site_arc *from)
{
	for (int measure = 0; measure < MEASURE_COUNT; measure++) {
		into->self[measure] += from->self[measure];
		into->total[measure] += from->total[measure];
	}
}

static void merge(struct consumer *self, struct consumer *clone, const struct run *shard)
{
	struct site_graph *from = (struct site_graph *)clone;

	(void)shard;
	for (guint i = 0; i < from->arcs->len; i++) {
		const struct site_arc *arc = from->arcs->pdata[i];

		add_arc(arc_between((struct site_graph *)self,
				    arc->caller ? arc->caller->merged_into : NULL,
				    arc->callee->merged_into, arc->site->merged_into),
			arc);
	}
	site_graph_free(from);
}

void site_graph_finish(struct site_graph *graph)
{
	g_autoptr(GPtrArray) arcs = graph->arcs;

	graph->arcs = g_ptr_array_new_with_free_func(g_free);
	g_hash_table_remove_all(graph->by_ends);
	for (guint i = 0; i < arcs->len; i++) {
		const struct site_arc *arc = arcs->pdata[i];

		add_arc(arc_between(graph, arc->caller ? arc->caller->merged : NULL,
				    arc->callee->merged, arc->site),
			arc);
	}
}

struct site_graph *site_graph_new(enum site_nesting nesting)
{
	struct site_graph *graph = g_new(struct site_graph, 1);

	*graph = (struct site_graph){
		.consumer = { .enter = enter,
			      .leave = leave,
			      .end_thread = end_thread,
			      .clone = clone_consumer,
			      .merge = merge,
			      .takes_sums = true },
		.recursion.count = count_open,
		.nesting = nesting,
		.arcs = g_ptr_array_new_with_free_func(g_free),
		.by_ends = g_hash_table_new(hash_arc, same_arc),
		.open_counts = g_hash_table_new_full(NULL, NULL, NULL, g_free),
		.recent = g_ptr_array_new(),
	};
	return graph;
}

void site_graph_free(struct site_graph *graph)
{
	recursion_clear(&graph->recursion);
	g_hash_table_unref(graph->by_ends);
	g_hash_table_unref(graph->open_counts);
	g_ptr_array_unref(graph->arcs);
	g_ptr_array_unref(graph->recent);
	g_free(graph);
}
