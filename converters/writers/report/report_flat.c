/* The tables with a line for each row: gprof's flat profile, the spread, and the other measures. */
#include <inttypes.h>

#include "common/base/units.h"
#include "converters/writers/labels.h"
#include "converters/writers/report/decimal_column.h"
#include "converters/writers/report/report_internal.h"

static const char flat_explanation[] =
	"\n"
	" % time      This function's share of the self time of all those listed.\n"
	" cumulative  The self seconds of this line and of all above it.\n"
	" self        Time in the function itself, and in unprobed code that it calls: libraries,\n"
	"             the kernel, sleeping and waiting. Threads are added up.\n"
	" calls       How often it was entered, not counting the calls that it made to itself.\n"
	"             Blank if it had only been entered before, as by the parent of a fork.\n"
	" self/call   Self time, divided by calls.\n"
	" total/call  The same, with the time of its callees outside its own cycle.\n"
	" name        Its alias or name. Functions that share a name also have their file and "
	"line.\n";

static const char spread_explanation[] =
	"\n"
	" % time      The row's self time, as a share of all the time measured.\n"
	" self        Time in the row's calls, without that of their probed callees.\n"
	" total       Time in the row's calls, with their callees; nested calls count once.\n"
	" calls       Every entry, recursive ones too.\n"
	" min ... max The shortest call, the median, the 99th percentile and the longest, each\n"
	"             with its callees. The two in the middle are within 1%.\n";

enum {
	CUMULATIVE,
	SELF,
	SELF_PER_CALL,
	TOTAL_PER_CALL,
	COLUMN_COUNT
};

struct flat_table {
	struct decimal_column columns[COLUMN_COUNT];
	int calls_width;
	const char *per_call;
};

/* `values` must hold the previous line, from which the cumulative time goes on. */
static void next_values(const struct node *node, double values[COLUMN_COUNT])
{
	double calls = node->outer_calls;

	values[CUMULATIVE] += node->self_ns;
	values[SELF] = node->self_ns;
	values[SELF_PER_CALL] = calls ? node->self_ns / calls : 0;
	values[TOTAL_PER_CALL] = calls ? (node->self_ns + node->children_ns) / calls : 0;
}

static struct units calls_text(uint64_t calls, bool is_estimate)
{
	struct units units;

	snprintf(units.text, sizeof units.text, "%s%" PRIu64, is_estimate ? "~" : "", calls);
	return units;
}

/* gprof's count leaves out a function's calls to itself, so it depends on who the callers are. */
static struct units outer_calls_text(const struct node *node)
{
	const struct row *row = node->row;
	bool is_estimate =
		row->calls_estimated || (node->inner_calls && row->function->callers_estimated);

	return node->outer_calls || is_estimate ? calls_text(node->outer_calls, is_estimate)
						: (struct units){ "" };
}

static int calls_width_of(const struct report *report)
{
	return MAX((int)strlen(calls_text(report->run->calls, report->run->reading_filters &&
								      report->run->counted_calls)
				       .text),
		   8);
}

/* As in gprof, the per-call unit puts the largest value between 1 and 1000. */
static struct flat_table lay_out(const struct report *report)
{
	static const char *const units[] = { "ns/call", "us/call", "ms/call", "s/call" };
	const struct call_graph *graph = report->graph;
	double values[COLUMN_COUNT] = { 0 };
	double unit_ns = 1;
	size_t unit = 0;

	for (uint32_t i = 0; i < graph->function_count; i++) {
		next_values(&graph->functions[i], values);
		for (; report->in_flat[i] && values[TOTAL_PER_CALL] >= 1000 * unit_ns &&
		       unit + 1 < G_N_ELEMENTS(units);
		     unit++)
			unit_ns *= 1000;
	}

	struct flat_table table = {
		{ { 1e9, 9, 0 }, { 1e9, 8, 0 }, { unit_ns, 8, 0 }, { unit_ns, 8, 0 } },
		8,
		units[unit]
	};

	values[CUMULATIVE] = 0;
	for (uint32_t i = 0; i < graph->function_count; i++) {
		if (!report->in_flat[i])
			continue;
		next_values(&graph->functions[i], values);
		for (int column = 0; column < COLUMN_COUNT; column++)
			decimal_column_offer(&table.columns[column], values[column]);
		table.calls_width = MAX(table.calls_width,
					(int)strlen(outer_calls_text(&graph->functions[i]).text));
	}
	return table;
}

static void write_heading(FILE *out, const struct flat_table *table, const char *first,
			  const char *const words[COLUMN_COUNT], const char *calls,
			  const char *name)
{
	fputs(first, out);
	for (int column = 0; column < COLUMN_COUNT; column++) {
		if (column == SELF_PER_CALL)
			fprintf(out, " %*s", table->calls_width, calls);
		decimal_column_write_text(out, &table->columns[column], words[column]);
	}
	fprintf(out, "  %-8s\n", name);
}

static double share(const struct report *report, const struct row *row)
{
	return report->flat_total_ns ? 100.0 * row->self_ns / report->flat_total_ns : 0;
}

static void write_flat_line(const struct report *report, const struct flat_table *table,
			    const struct node *node, const double values[COLUMN_COUNT])
{
	FILE *out = report->out;

	fprintf(out, "%6.2f", share(report, node->row));
	for (int column = 0; column < COLUMN_COUNT; column++) {
		if (column == SELF_PER_CALL)
			fprintf(out, " %*s", table->calls_width, outer_calls_text(node).text);
		if (column < SELF_PER_CALL || node->outer_calls)
			decimal_column_write(out, &table->columns[column], values[column]);
		else
			decimal_column_write_text(out, &table->columns[column], "");
	}
	fprintf(out, "  %s\n", report->labels[node->row->index]);
}

void report_write_flat(const struct report *report)
{
	struct flat_table table = lay_out(report);
	double values[COLUMN_COUNT] = { 0 };
	FILE *out = report->out;

	fputs("Flat profile:\n\n", out);
	report_write_method(report);
	/* "cumulative" is one letter wider than gprof's column. */
	table.columns[CUMULATIVE].width++;
	write_heading(out, &table, "  %  ",
		      (const char *[]){ "cumulative", "self  ", "self  ", "total " }, "", "");
	write_heading(out, &table, " time",
		      (const char *[]){ "seconds ", "seconds", table.per_call, table.per_call },
		      "calls", "name");
	table.columns[CUMULATIVE].width--;
	for (uint32_t i = 0; i < report->graph->function_count; i++) {
		if (!report->in_flat[i])
			continue;
		next_values(&report->graph->functions[i], values);
		write_flat_line(report, &table, &report->graph->functions[i], values);
	}
	if (!report->options->brief)
		fputs(flat_explanation, out);
}

static void write_spread_line(const struct report *report, const struct row *row, int calls_width)
{
	const struct histogram *durations = &row->durations;
	FILE *out = report->out;

	fprintf(out, "%6.2f %9s %9s %*s", share(report, row), units_duration(row->self_ns).text,
		units_duration(row->total_ns).text, calls_width,
		calls_text(row->calls, row->calls_estimated).text);
	if (durations->count)
		fprintf(out, " %9s %9s %9s %9s", units_duration(durations->min).text,
			units_duration(histogram_percentile(durations, 50)).text,
			units_duration(histogram_percentile(durations, 99)).text,
			units_duration(durations->max).text);
	else
		fprintf(out, " %9s %9s %9s %9s", "-", "-", "-", "-");
	fprintf(out, "  %s\n", report->labels[row->index]);
}

void report_write_spread(const struct report *report)
{
	const struct profile *profile = report->profile;
	const char *by = profile_by_names[profile->by];
	int calls_width = calls_width_of(report);
	bool any_untimed = false;

	fprintf(report->out, "Profile by %s:\n\n", by);
	report_write_method(report);
	fprintf(report->out, "%% time %9s %9s %*s %9s %9s %9s %9s  %s\n", "self", "total",
		calls_width, "calls", "min", "median", "p99", "max", by);
	for (guint i = 0; i < profile->rows->len; i++) {
		const struct row *row = profile->rows->pdata[i];

		if (!report->in_flat[i])
			continue;
		write_spread_line(report, row, calls_width);
		any_untimed |= row->has_untimed;
	}
	if (report->run->keeps_slow)
		fputs("\nOnly the functions that --keep-slow named have a min, median, p99 and "
		      "max.\n",
		      report->out);
	else if (any_untimed)
		fputs("\nRows with counted calls have no min, median, p99 or max. For those, "
		      "record with\n"
		      "--time GLOB or --every-call.\n",
		      report->out);
	if (!report->options->brief)
		fputs(spread_explanation, report->out);
}

static int compare_amounts(const void *left, const void *right, void *measure)
{
	int64_t a = (*(struct row *const *)left)->amounts[*(const enum measure *)measure];
	int64_t b = (*(struct row *const *)right)->amounts[*(const enum measure *)measure];

	return (a < b) - (a > b);
}

void report_write_amounts(const struct report *report)
{
	const struct profile *profile = report->profile;
	const char *by = profile_by_names[profile->by];
	int calls_width = calls_width_of(report);
	g_autoptr(GPtrArray) rows = g_ptr_array_new();
	enum measure first = FIRST_CHARGED_MEASURE +
			     __builtin_ctz(report->run->measures >> FIRST_CHARGED_MEASURE);
	FILE *out = report->out;

	g_ptr_array_extend(rows, profile->rows, NULL, NULL);
	/* The default order is by the first column. */
	if (report->options->sort == SORT_SELF)
		g_ptr_array_sort_with_data(rows, compare_amounts, &first);
	fprintf(out,
		"Measures by %s:\n\nEach row has its own amounts, without its probed callees'.\n",
		by);
	FOR_EACH_CHARGED_MEASURE (measure, report->run->measures)
		fprintf(out, "%*s ", measure_specs[measure].unit->column_width,
			measure_specs[measure].name);
	fprintf(out, "%*s  %s\n", calls_width, "calls", by);
	for (guint i = 0; i < rows->len; i++) {
		const struct row *row = rows->pdata[i];

		if (!report->in_flat[row->index])
			continue;
		FOR_EACH_CHARGED_MEASURE (measure, report->run->measures)
			fprintf(out, "%*s ", measure_specs[measure].unit->column_width,
				label_amount(measure, row->amounts[measure]).text);
		fprintf(out, "%*s  %s\n", calls_width,
			calls_text(row->calls, row->calls_estimated).text,
			report->labels[row->index]);
	}
	if (report->options->brief)
		return;
	fputc('\n', out);
	FOR_EACH_CHARGED_MEASURE (measure, report->run->measures)
		fprintf(out, " %-13s %s\n", measure_specs[measure].name,
			label_measure(report->run, measure));
}
