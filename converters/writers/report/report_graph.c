/* gprof's call graph and index. */
#include <inttypes.h>

#include "common/base/text.h"
#include "common/base/units.h"
#include "converters/writers/report/report_internal.h"
#include "converters/writers/report/time_column.h"

enum {
	INDEX_COLUMNS = 3,
	INDEX_COLUMN_WIDTH = 28,
	CALLED_WIDTH = 15
};

static const char explanation[] =
	"\n"
	" Each entry is about one function: the line that begins with its index. Its callers "
	"stand\n"
	" above that line, and its callees below. Entries are in order of falling total time.\n"
	"\n"
	" On the function's own line:\n"
	"   % time    Its self and children times together, as a share of all the time measured.\n"
	"   self      Time in the function itself, and in unprobed code that it calls.\n"
	"   children  Time in its probed callees.\n"
	"   called    Its calls. In n+m, m are those that it made to itself, and n the others.\n"
	"\n"
	" On the line of a caller or a callee:\n"
	"   self and  The callee's two times, in the calls that this caller made. They are\n"
	"   children  measured, not shared out by the number of calls.\n"
	"   called    In n/m, n are this caller's calls, and m all that the callee did not make "
	"itself.\n"
	"\n"
	" <spontaneous> stands for calls with no probed caller, such as a thread's first.\n"
	" An index in round brackets belongs to an entry that an option has left out.\n"
	"\n"
	" Functions that lead back to each other form a cycle, which has an entry of its own: its\n"
	" n+m are the calls from outside and those between members. A call into a cycle has the\n"
	" times of the whole cycle. Calls within a cycle, like a function's calls to itself, show\n"
	" only a count, and are not included in the caller's children.\n";

struct graph_table {
	const struct report *report;
	const struct call_graph *graph;
	FILE *out;
	struct time_column self;
	struct time_column children;
};

static bool is_shown(const struct report *report, const struct node *node)
{
	for (guint i = 0; node->members && i < node->members->len; i++)
		if (report->in_graph[((struct node *)node->members->pdata[i])->row->index])
			return true;
	return node->row && report->in_graph[node->row->index];
}

static struct units citation(const struct report *report, const struct node *node)
{
	struct units cited;

	snprintf(cited.text, sizeof cited.text, is_shown(report, node) ? "[%u]" : "(%u)",
		 node->number);
	return cited;
}

static bool has_estimates(const struct node *node)
{
	return node->row && node->row->function->callers_estimated;
}

/* The mark stands with the name, since gprof's parsers cannot read one among the numbers. */
static void write_name(const struct graph_table *table, const struct node *node, bool is_estimate)
{
	if (node->row)
		fputs(table->report->labels[node->row->index], table->out);
	else
		fprintf(table->out, "<cycle %u as a whole>", node->cycle_number);
	if (is_estimate)
		fputs(" (~)", table->out);
	if (node->cycle)
		fprintf(table->out, " <cycle %u>", node->cycle->cycle_number);
	fprintf(table->out, " %s\n", citation(table->report, node).text);
}

static void write_times(const struct graph_table *table, uint64_t self_ns, uint64_t children_ns)
{
	time_column_write(table->out, &table->self, self_ns, false);
	time_column_write(table->out, &table->children, children_ns, false);
}

static void write_words(const struct graph_table *table, const char *start, const char *self,
			const char *children)
{
	fprintf(table->out, "%-12s", start);
	time_column_write_text(table->out, &table->self, self);
	time_column_write_text(table->out, &table->children, children);
}

/* "n", or "n+m" or "n/m" if there is a `sign`. */
static void write_called(const struct graph_table *table, uint64_t n, const char *sign, uint64_t m)
{
	int width = fprintf(table->out, " %7" PRIu64, n);

	if (sign)
		width += fprintf(table->out, "%s%" PRIu64, sign, m);
	fprintf(table->out, "%*s ", MAX(CALLED_WIDTH + 1 - width, 0), "");
}

static void write_own_numbers(const struct graph_table *table, const struct node *node)
{
	write_times(table, node->self_ns, node->children_ns);
	if (node->outer_calls || node->inner_calls || node->cycle)
		write_called(table, node->outer_calls, node->inner_calls ? "+" : NULL,
			     node->inner_calls);
	else
		fprintf(table->out, " %*s ", CALLED_WIDTH, "");
}

static void write_primary(const struct graph_table *table, const struct node *node)
{
	uint64_t total_ns = table->report->profile->total_ns;

	fprintf(table->out, "%-6s %5.1f", citation(table->report, node).text,
		total_ns ? 100.0 * (node->self_ns + node->children_ns) / total_ns : 0);
	write_own_numbers(table, node);
	write_name(table, node, has_estimates(node));
}

static void write_arc(const struct graph_table *table, const struct arc *arc,
		      const struct row *other)
{
	const struct node *callee = call_graph_node(table->graph, arc->callee);

	if (call_graph_is_inner(table->graph, arc)) {
		write_words(table, "", "", "");
		write_called(table, arc->calls, NULL, 0);
	} else {
		uint64_t self_ns = call_graph_arc_self_ns(table->graph, arc);

		fprintf(table->out, "%12s", "");
		write_times(table, self_ns, arc->total_ns - self_ns);
		write_called(table, arc->calls, "/",
			     (callee->cycle ? callee->cycle : callee)->outer_calls);
	}
	fputs("    ", table->out);
	write_name(table, call_graph_node(table->graph, other), arc_is_estimated(arc));
}

/* Ascending: a function's calls to itself, those within its cycle, then the others by time. */
static int compare_arcs(const void *left, const void *right, void *graph)
{
	const struct arc *a = *(struct arc *const *)left, *b = *(struct arc *const *)right;
	int a_rank = (a->caller != a->callee) + !call_graph_is_inner(graph, a);
	int b_rank = (b->caller != b->callee) + !call_graph_is_inner(graph, b);

	if (a_rank != b_rank)
		return a_rank - b_rank;
	if (a_rank == 2 && a->total_ns != b->total_ns)
		return a->total_ns < b->total_ns ? -1 : 1;
	return (a->calls > b->calls) - (a->calls < b->calls);
}

static void write_function(const struct graph_table *table, const struct node *node)
{
	g_ptr_array_sort_with_data(node->callers, compare_arcs, (void *)table->graph);
	g_ptr_array_sort_with_data(node->callees, compare_arcs, (void *)table->graph);
	if (node->spontaneous || !node->callers->len) {
		write_words(table, "", "", "");
		fprintf(table->out, " %*s     <spontaneous>\n", CALLED_WIDTH, "");
	}
	for (guint i = 0; i < node->callers->len; i++) {
		const struct arc *arc = node->callers->pdata[i];

		write_arc(table, arc, arc->caller);
	}
	write_primary(table, node);
	for (guint i = node->callees->len; i--;) {
		const struct arc *arc = node->callees->pdata[i];

		write_arc(table, arc, arc->callee);
	}
}

static void write_cycle(const struct graph_table *table, const struct node *cycle)
{
	write_primary(table, cycle);
	for (guint i = 0; i < cycle->members->len; i++) {
		fprintf(table->out, "%12s", "");
		write_own_numbers(table, cycle->members->pdata[i]);
		fputs("    ", table->out);
		write_name(table, cycle->members->pdata[i],
			   has_estimates(cycle->members->pdata[i]));
	}
}

static void offer_times(struct graph_table *table, uint64_t self_ns, uint64_t children_ns)
{
	time_column_offer(&table->self, self_ns, false);
	time_column_offer(&table->children, children_ns, false);
}

static struct graph_table lay_out(const struct report *report)
{
	struct time_column column = { report->options->for_people ? 0 : 1e9, .width = 7 };
	struct graph_table table = { report, report->graph, report->out, column, column };
	const GPtrArray *arcs = report->profile->arcs;

	for (guint i = 0; i < table.graph->entries->len; i++) {
		const struct node *node = table.graph->entries->pdata[i];

		offer_times(&table, node->self_ns, node->children_ns);
	}
	for (guint i = 0; i < arcs->len; i++) {
		const struct arc *arc = arcs->pdata[i];
		uint64_t self_ns = call_graph_arc_self_ns(table.graph, arc);

		if (arc->caller && !call_graph_is_inner(table.graph, arc))
			offer_times(&table, self_ns, arc->total_ns - self_ns);
	}
	return table;
}

static int compare_names(const void *left, const void *right)
{
	const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;

	return a->row && b->row ? strcmp(a->row->label, b->row->label) : !a->row - !b->row;
}

/* Returns the width. */
static size_t write_index_cell(const struct report *report, const struct node *node)
{
	g_autoptr(GString) cell = g_string_new(NULL);

	g_string_printf(cell, "%6s ", citation(report, node).text);
	if (node->row)
		g_string_append(cell, report->labels[node->row->index]);
	else
		g_string_append_printf(cell, "<cycle %u>", node->cycle_number);
	if (node->row && node->row->function->flags & FUNCTION_STATIC)
		g_string_append_printf(cell, " (%s)", basename(node->row->function->file));
	text_write(report->out, cell->str, TEXT_TERMINAL);
	return text_length(cell->str);
}

static void write_index(const struct report *report)
{
	g_autoptr(GPtrArray) nodes = g_ptr_array_new();

	for (guint i = 0; i < report->graph->entries->len; i++) {
		struct node *node = report->graph->entries->pdata[i];

		if (is_shown(report, node) ||
		    (!report->graph_rest && !report->options->for_people &&
		     (!node->row || node->spontaneous || node->callers->len)))
			g_ptr_array_add(nodes, node);
	}
	g_ptr_array_sort(nodes, compare_names);
	fputs("\f\nIndex by function name\n\n", report->out);

	/* Long names would run into each other. */
	guint columns = report->options->for_people ? 1 : INDEX_COLUMNS;
	guint lines = (nodes->len + columns - 1) / columns;

	for (guint line = 0; line < lines; line++) {
		int width = 0;

		for (guint i = line; i < nodes->len; i += lines) {
			int column_start = i / lines * INDEX_COLUMN_WIDTH;

			if (i > line)
				width += fprintf(report->out, "%*s", MAX(column_start - width, 1),
						 "");
			width += write_index_cell(report, nodes->pdata[i]);
		}
		fputc('\n', report->out);
	}
}

void report_write_graph(const struct report *report)
{
	struct graph_table table = lay_out(report);
	bool any_estimate = false;

	for (guint i = 0; i < table.graph->entries->len; i++)
		any_estimate |= has_estimates(table.graph->entries->pdata[i]);
	fprintf(table.out, "%s\t\t\tCall graph\n\n\n", report->options->without_flat ? "" : "\f\n");
	fprintf(table.out, "granularity: %s in all. ",
		units_duration(report->profile->total_ns).text);
	report_write_method(report,
			    any_estimate ? " The calls on a line with (~) are estimates." : "");
	fputs("\nindex % time    self", table.out);
	fprintf(table.out, "%*s  children%*s    called     name\n",
		table.self.width - 7 + table.self.extra_places, "",
		table.children.width - 7 + table.children.extra_places, "");
	for (guint i = 0; i < table.graph->entries->len; i++) {
		const struct node *node = table.graph->entries->pdata[i];

		if (!is_shown(report, node))
			continue;
		if (node->row)
			write_function(&table, node);
		else
			write_cycle(&table, node);
		fputs("-----------------------------------------------\n", table.out);
	}
	if (report->graph_rest)
		fprintf(table.out, "(%s more)\n", units_count(report->graph_rest).text);
	if (!report->options->brief)
		fputs(explanation, table.out);
	if (!report->options->brief && report->run->counted_calls)
		fputs("\n The times of counted calls are sampled, for each caller by itself.\n",
		      table.out);
	write_index(report);
}
