#include "converters/writers/report/report.h"

#include "common/base/text.h"
#include "converters/writers/labels.h"
#include "converters/writers/report/report_internal.h"
#include "converters/writers/report/symbols.h"
#include "converters/writers/time_shares.h"

const char *const report_format_names[] = { "text", "csv", "json", NULL };

static int64_t sort_value(const struct row *row, const struct report_options *options)
{
	switch (options->sort) {
	case SORT_TOTAL:
		return row->total_ns;
	case SORT_NAME:
		return 0;
	case SORT_MAX:
		return row->durations.max;
	case SORT_P99:
		return row->durations.count ? histogram_percentile(&row->durations, 99) : 0;
	case SORT_MEASURE:
		if (options->sort_measure == MEASURE_TIME)
			return row->self_ns;
		return options->sort_measure == MEASURE_CALLS ? (int64_t)row->calls
							      : row->amounts[options->sort_measure];
	default:
		return row->self_ns;
	}
}

static int compare_rows(const void *left, const void *right, void *data)
{
	const struct report_options *options = data;
	const struct row *a = *(struct row *const *)left, *b = *(struct row *const *)right;
	int64_t a_value = sort_value(a, options), b_value = sort_value(b, options);

	if (a_value != b_value)
		return a_value < b_value ? 1 : -1;
	if (options->sort != SORT_NAME && a->calls != b->calls)
		return a->calls < b->calls ? 1 : -1;
	return strcmp(a->name, b->name);
}

static bool is_listed(const struct row *row, GHashTable *functions)
{
	return functions && g_hash_table_contains(functions, row->function);
}

static bool is_used(const struct report *report, const struct row *row)
{
	const struct node *node = report->graph ? call_graph_node(report->graph, row) : NULL;

	return !node || node->spontaneous || node->callers->len || report->options->with_unused;
}

static void choose_flat(struct report *report, const struct chosen_functions *choice)
{
	report->flat_total_ns = report->profile->total_ns;
	for (guint i = 0; i < report->profile->rows->len; i++) {
		const struct row *row = report->profile->rows->pdata[i];

		report->in_flat[i] = is_used(report, row) && !is_listed(row, choice->without) &&
				     (!choice->only || is_listed(row, choice->only));
		if (!report->in_flat[i])
			report->flat_total_ns -= row->self_ns;
	}
}

/* The call graph's rows are its entries, which have an order of their own. */
static void cut_graph(struct report *report)
{
	uint64_t left = report->options->top;

	for (guint i = 0; i < report->graph->entries->len; i++) {
		const struct row *row = ((struct node *)report->graph->entries->pdata[i])->row;

		if (!row || !report->in_graph[row->index])
			continue;
		report->in_graph[row->index] = left > 0;
		report->graph_rest += !left;
		left -= left > 0;
	}
}

/* Chooses the named functions, and their callees as far as no excluded function lies between. */
static void choose_graph(struct report *report, const struct chosen_functions *choice)
{
	g_autoptr(GPtrArray) reached = g_ptr_array_new();

	for (guint i = 0; i < report->profile->rows->len; i++) {
		struct row *row = report->profile->rows->pdata[i];

		report->in_graph[i] =
			is_used(report, row) && (choice->only ? is_listed(row, choice->only)
							      : !is_listed(row, choice->without));
		if (report->in_graph[i] && choice->only)
			g_ptr_array_add(reached, row);
	}
	for (guint i = 0; report->graph && i < reached->len; i++) {
		const GPtrArray *arcs = call_graph_node(report->graph, reached->pdata[i])->callees;

		for (guint a = 0; a < arcs->len; a++) {
			struct row *callee = ((struct arc *)arcs->pdata[a])->callee;

			if (report->in_graph[callee->index] || is_listed(callee, choice->without))
				continue;
			report->in_graph[callee->index] = true;
			g_ptr_array_add(reached, callee);
		}
	}
}

/* The folders of a system header say nothing, and are long. */
static const char *place_of(const struct function *function)
{
	return function->flags & FUNCTION_SYSTEM ? basename(function->file) : function->file;
}

static char **make_labels(const struct report *report)
{
	const GPtrArray *rows = report->profile->rows;
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) shared = g_hash_table_new(g_str_hash, g_str_equal);
	char **labels = g_new0(char *, rows->len);

	for (guint i = 0; i < rows->len; i++) {
		const struct row *row = rows->pdata[i];

		if (row->function && is_used(report, row) && !g_hash_table_add(names, row->name))
			g_hash_table_add(shared, row->name);
	}
	for (guint i = 0; i < rows->len; i++) {
		const struct row *row = rows->pdata[i];
		g_autofree char *label =
			!row->function || !g_hash_table_contains(shared, row->name)
				? g_strdup(row->label)
			: row->function->flags & FUNCTION_LIBRARY
				? g_strdup_printf("%s (library)", row->label)
				: g_strdup_printf("%s (%s:%u)", row->label, place_of(row->function),
						  row->function->line);

		labels[i] = label_escape(label);
	}
	return labels;
}

void report_write_method(const struct report *report, const char *more)
{
	const struct run *run = report->run;
	bool any_estimate = false;

	for (guint i = 0; i < report->profile->rows->len; i++)
		any_estimate |= ((struct row *)report->profile->rows->pdata[i])->calls_estimated;

	const char *calls = any_estimate ? "Calls with ~ are estimates." : "Calls are exact.";

	if (run->sampled)
		fprintf(report->out, "%s Times are sampled, wall-clock", calls);
	else if (run->counted_calls)
		fprintf(report->out, "%s Times are wall-clock, sampled for counted calls", calls);
	else
		fputs("Each call was measured. Times are wall-clock", report->out);
	fprintf(report->out, ", with the probes' cost %s.%s\n", run->raw ? "left in" : "taken out",
		more);
}

static void write_advice(const struct report *report)
{
	const struct report_options *options = report->options;
	struct time_shares shares = { .run = report->run };

	for (guint i = 0; report->graph && i < report->profile->rows->len; i++) {
		const struct row *row = report->profile->rows->pdata[i];

		/* A part that the user has picked needs no advice. */
		if (report->in_flat[i] && !options->without_flat && !options->flat.only)
			time_shares_add(&shares, row->function, row->self_ns, row->calls,
					call_graph_node(report->graph, row)->callers->len);
	}

	g_auto(GStrv) advice = time_shares_advice(&shares, ADVICE_FOR_TABLE);

	if (report->run->idle_note)
		text_write_line(report->out, "", report->run->idle_note);
	for (char **line = advice; *line; line++)
		text_write_line(report->out, "", *line);
	if (*advice || report->run->idle_note)
		fputc('\n', report->out);
}

static void write_row_tables(const struct report *report)
{
	const struct report_options *options = report->options;
	bool has_times = options->spread || options->sort_measure < FIRST_CHARGED_MEASURE;

	if (has_times && (report_has_spread(options) || !report->graph))
		report_write_spread(report);
	else if (has_times)
		report_write_flat(report);
	if (!(report->run->measures >> FIRST_CHARGED_MEASURE))
		return;
	if (has_times)
		fputs("\f\n", report->out);
	report_write_amounts(report);
}

static void write_text(struct report *report)
{
	const struct report_options *options = report->options;
	const struct run *run = report->run;

	report->labels = make_labels(report);
	if (!run->complete) {
		fputs("The trace is incomplete: calls are missing from these tables.\n",
		      report->out);
		for (uint32_t i = 0; i < run->warning_count; i++)
			text_write_line(report->out, "  ", run->warnings[i]);
		fputc('\n', report->out);
	}
	if (run->filter_note) {
		text_write_line(report->out, "", run->filter_note);
		if (options->with_unused)
			fputs("A function without calls may have had some that were filtered "
			      "out.\n",
			      report->out);
		fputc('\n', report->out);
	}
	if (options->sort_measure < FIRST_CHARGED_MEASURE ||
	    options->sort_measure == MEASURE_BLOCKED)
		write_advice(report);
	if (!options->without_flat)
		write_row_tables(report);
	if (!options->without_graph && report->graph) {
		if (options->top)
			cut_graph(report);
		report_write_graph(report);
	}
	for (guint i = 0; i < report->profile->rows->len; i++)
		g_free(report->labels[i]);
	g_free(report->labels);
}

int report_write(FILE *out, struct profile *profile, const struct run *run,
		 const struct report_options *options, struct error *error)
{
	g_auto(chosen_functions) flat = { 0 };
	g_auto(chosen_functions) graph = { 0 };

	if (symbols_find(run, &options->flat, &flat, error) < 0 ||
	    symbols_find(run, &options->graph, &graph, error) < 0 ||
	    run_require_measure(run, options->sort_measure, error) < 0)
		return -1;
	if (run->kept_options && run->raw && options->spread)
		return error_set(error, 0,
				 "a trace of --keep-slow or --min-duration has no raw durations; "
				 "leave --raw out");
	if (run->sampled && !run->kept_options && options->spread)
		return error_set(
			error, 0,
			"a summary has no durations of single calls; record without --summary");
	profile_sort(profile, compare_rows, (void *)options);

	struct report report = { .out = out,
				 .run = run,
				 .options = options,
				 .profile = profile,
				 .graph = profile->by == BY_FUNCTION ? call_graph_new(profile)
								     : NULL,
				 .in_flat = g_new0(bool, profile->rows->len),
				 .in_graph = g_new0(bool, profile->rows->len) };

	choose_flat(&report, &flat);
	choose_graph(&report, &graph);
	if (options->format == REPORT_TEXT)
		write_text(&report);
	else if (options->format == REPORT_CSV)
		report_write_csv(&report);
	else
		report_write_json(&report);
	if (report.graph)
		call_graph_free(report.graph);
	g_free(report.in_flat);
	g_free(report.in_graph);
	return 0;
}
