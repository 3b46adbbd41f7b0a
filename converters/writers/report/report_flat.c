/* The tables with a line for each row: gprof's flat profile, the spread, and the other measures. */
#include <inttypes.h>

#include "common/base/units.h"
#include "converters/writers/labels.h"
#include "converters/writers/report/listing.h"
#include "converters/writers/report/time_column.h"

static const char flat_explanation[] =
	"\n"
	" % time      This function's share of the self time of all those listed.\n"
	" cumulative  The self time of this line and of all above it.\n"
	" self        Time in the function itself, and in unprobed code that it calls: libraries,\n"
	"             the kernel, sleeping and waiting. Threads are added up. With ~, the\n"
	"             probes cost more than that, or few samples found the function.\n"
	" calls       How often it was entered, not counting the calls that it made to itself.\n"
	"             Blank if it had only been entered before, as by the parent of a fork.\n"
	"             On a terminal and with --top, its calls to itself follow after a +.\n"
	" self/call   Self time, divided by all those calls.\n"
	" total/call  The time with its callees outside its own cycle, for each call from others.\n"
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

/* One line's figures. */
struct flat_line {
	const struct row *row;
	double values[COLUMN_COUNT];
	struct units calls;
	bool has_per_call;
	bool is_uncertain;
};

struct flat_table {
	GArray *lines;
	struct time_column columns[COLUMN_COUNT];
	int calls_width;
	const char *per_call;
	bool any_doubt;
};

static struct units calls_text(uint64_t calls, bool is_estimate)
{
	struct units units;

	snprintf(units.text, sizeof units.text, "%s%" PRIu64, is_estimate ? "~" : "", calls);
	return units;
}

/*
 * gprof's count leaves out a function's calls to itself, so it depends on who the callers are.
 * People get those calls too, as in the call graph.
 */
static struct units outer_calls_text(const struct report *report, const struct node *node)
{
	const struct row *row = node->row;
	bool is_estimate =
		row->calls_estimated || (node->inner_calls && row->function->callers_estimated);
	struct units calls = calls_text(node->outer_calls, is_estimate);
	size_t length = strlen(calls.text);

	if (node->inner_calls && report->options->for_people)
		snprintf(calls.text + length, sizeof calls.text - length, "+%" PRIu64,
			 node->inner_calls);
	else if (!node->outer_calls && !is_estimate)
		return (struct units){ "" };
	return calls;
}

static int calls_width_of(const struct report *report)
{
	return MAX((int)strlen(calls_text(report->run->calls, report->run->reading_filters &&
								      report->run->counted_calls)
				       .text),
		   8);
}

/* A self time that reads 0.00 either way needs no mark, and gprof's parsers do best without. */
static bool shows_doubt(const struct report *report, const struct row *row)
{
	enum {
		LAST_PLACE_NS = 1000000
	};

	return row_doubt(row) &&
	       (report->options->for_people || row_doubt(row) == DOUBT_FEW_SAMPLES ||
		(int64_t)row->self_ns - row->function->margin_ns >= LAST_PLACE_NS / 2);
}

static GArray *flat_lines(const struct report *report, const listing *listed)
{
	GArray *lines = g_array_new(FALSE, FALSE, sizeof(struct flat_line));
	double cumulative_ns = 0;

	for (guint i = 0; i < listed->rows->len; i++) {
		const struct row *row = listed->rows->pdata[i];
		const struct node *node =
			row == listed->rest ? NULL : call_graph_node(report->graph, row);
		double self_ns = (double)row->self_ns;
		struct flat_line line = {
			row,
			{ [CUMULATIVE] = cumulative_ns += self_ns, [SELF] = self_ns },
			node ? outer_calls_text(report, node)
			     : calls_text(report->options->for_people ? row->calls
								      : listed->rest_outer_calls,
					  row->calls_estimated),
			node && node->outer_calls,
			shows_doubt(report, row)
		};

		if (line.has_per_call) {
			line.values[SELF_PER_CALL] =
				self_ns / (double)(report->options->for_people ? row->calls
									       : node->outer_calls);
			line.values[TOTAL_PER_CALL] =
				(self_ns + (double)node->children_ns) / (double)node->outer_calls;
		}
		g_array_append_val(lines, line);
	}
	return lines;
}

/*
 * Returns the power of 1000 ns. As in gprof, it puts the largest value between 1 and 1000, unless
 * the smallest would then begin with zeros.
 */
static size_t per_call_unit(const GArray *lines)
{
	enum {
		MICROSECONDS = 1,
		SECONDS = 3
	};
	double largest = 0, smallest = G_MAXDOUBLE, next_ns = 1000;
	size_t unit = 0;

	for (guint i = 0; i < lines->len; i++) {
		const double *values = g_array_index(lines, struct flat_line, i).values;

		largest = MAX(largest, values[TOTAL_PER_CALL]);
		smallest = values[SELF_PER_CALL] ? MIN(smallest, values[SELF_PER_CALL]) : smallest;
	}
	for (; unit < SECONDS && largest >= next_ns &&
	       (unit < MICROSECONDS || smallest >= next_ns / 100);
	     unit++)
		next_ns *= 1000;
	return unit;
}

static struct flat_table lay_out(const struct report *report, const listing *listed)
{
	static const struct {
		const char *heading;
		double ns;
	} units[] = { { "ns/call", 1 }, { "us/call", 1e3 }, { "ms/call", 1e6 }, { "s/call", 1e9 } };
	GArray *lines = flat_lines(report, listed);
	size_t unit = per_call_unit(lines);
	bool with_units = report->options->for_people;
	struct flat_table table = { lines, .calls_width = 8,
				    .per_call = with_units ? "per call" : units[unit].heading };

	for (int column = 0; column < COLUMN_COUNT; column++)
		table.columns[column] =
			(struct time_column){ with_units               ? 0
					      : column < SELF_PER_CALL ? 1e9
								       : units[unit].ns,
					      .width = column == CUMULATIVE ? 9 : 8 };
	for (guint i = 0; i < lines->len; i++) {
		const struct flat_line *line = &g_array_index(lines, struct flat_line, i);

		for (int column = 0; column < COLUMN_COUNT; column++)
			time_column_offer(&table.columns[column], line->values[column],
					  column == SELF && line->is_uncertain);
		table.calls_width = MAX(table.calls_width, (int)strlen(line->calls.text));
		table.any_doubt |= line->is_uncertain;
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
		time_column_write_text(out, &table->columns[column], words[column]);
	}
	fprintf(out, "  %-8s\n", name);
}

static double share(const struct report *report, const struct row *row)
{
	return report->flat_total_ns ? 100.0 * row->self_ns / report->flat_total_ns : 0;
}

static void write_flat_line(const struct report *report, const struct flat_table *table,
			    const struct flat_line *line, const char *label)
{
	FILE *out = report->out;

	fprintf(out, "%6.2f", share(report, line->row));
	for (int column = 0; column < COLUMN_COUNT; column++) {
		if (column == SELF_PER_CALL)
			fprintf(out, " %*s", table->calls_width, line->calls.text);
		if (column < SELF_PER_CALL || line->has_per_call)
			time_column_write(out, &table->columns[column], line->values[column],
					  column == SELF && line->is_uncertain);
		else
			time_column_write_text(out, &table->columns[column], "");
	}
	fprintf(out, "  %s\n", label);
}

/* The title, and how to read the times. The table then begins on the same line as in gprof. */
static void write_title(const struct report *report, const char *title, bool any_doubt)
{
	fprintf(report->out, "%s:\n\n", title);
	report_write_method(report, any_doubt ? " Times with ~ are uncertain." : "");
}

void report_write_flat(const struct report *report)
{
	g_auto(listing) listed = listing_new(report, report->profile->rows, report->in_flat);
	struct flat_table table = lay_out(report, &listed);
	bool with_units = report->options->for_people;
	FILE *out = report->out;

	write_title(report, "Flat profile", table.any_doubt);
	/* "cumulative" is one letter wider than gprof's column. */
	table.columns[CUMULATIVE].width++;
	write_heading(out, &table, "  %  ",
		      (const char *[]){ "cumulative", "self  ", "self  ", "total " }, "", "");
	write_heading(out, &table, " time",
		      (const char *[]){ with_units ? "time   " : "seconds ",
					with_units ? "time  " : "seconds", table.per_call,
					table.per_call },
		      "calls", "name");
	table.columns[CUMULATIVE].width--;
	for (guint i = 0; i < table.lines->len; i++) {
		const struct flat_line *line = &g_array_index(table.lines, struct flat_line, i);

		write_flat_line(report, &table, line, listing_label(report, &listed, line->row));
	}
	g_array_unref(table.lines);
	if (!report->options->brief)
		fputs(flat_explanation, out);
}

static void write_spread_line(const struct report *report, const listing *listed,
			      const struct row *row, int calls_width)
{
	const struct histogram *durations = &row->durations;
	FILE *out = report->out;

	fprintf(out, "%6.2f %9s %9s %*s", share(report, row),
		label_time(row->self_ns, row_doubt(row)).text,
		row == listed->rest ? "-" : units_duration(row->total_ns).text, calls_width,
		calls_text(row->calls, row->calls_estimated).text);
	if (durations->count)
		fprintf(out, " %9s %9s %9s %9s", units_duration(durations->min).text,
			units_duration(histogram_percentile(durations, 50)).text,
			units_duration(histogram_percentile(durations, 99)).text,
			units_duration(durations->max).text);
	else
		fprintf(out, " %9s %9s %9s %9s", "-", "-", "-", "-");
	fprintf(out, "  %s\n", listing_label(report, listed, row));
}

void report_write_spread(const struct report *report)
{
	const struct profile *profile = report->profile;
	const char *by = profile_by_names[profile->by];
	int calls_width = calls_width_of(report);
	g_auto(listing) listed = listing_new(report, profile->rows, report->in_flat);
	g_autofree char *title = g_strconcat("Profile by ", by, NULL);
	bool any_untimed = false, any_doubt = false;

	for (guint i = 0; i < listed.rows->len; i++)
		any_doubt |= row_doubt(listed.rows->pdata[i]) != DOUBT_NONE;
	write_title(report, title, any_doubt);
	fprintf(report->out, "%% time %9s %9s %*s %9s %9s %9s %9s  %s\n", "self", "total",
		calls_width, "calls", "min", "median", "p99", "max", by);
	for (guint i = 0; i < listed.rows->len; i++) {
		const struct row *row = listed.rows->pdata[i];

		write_spread_line(report, &listed, row, calls_width);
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

static bool has_amounts(const struct row *row)
{
	bool any = false;

	for (int measure = FIRST_CHARGED_MEASURE; measure < MEASURE_COUNT; measure++)
		any |= row->amounts[measure] != 0;
	return any;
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

	for (guint i = 0; i < profile->rows->len; i++)
		if (has_amounts(profile->rows->pdata[i]) || report->options->with_unused ||
		    report->options->flat.only)
			g_ptr_array_add(rows, profile->rows->pdata[i]);
	/* The default order is by the first column. */
	if (report->options->sort == SORT_SELF)
		g_ptr_array_sort_with_data(rows, compare_amounts, &first);

	g_auto(listing) listed = listing_new(report, rows, report->in_flat);

	fprintf(out,
		"Measures by %s:\n\nEach row has its own amounts, without its probed callees'. "
		"Those with none are left out.\n",
		by);
	FOR_EACH_CHARGED_MEASURE (measure, report->run->measures)
		fprintf(out, "%*s ", measure_specs[measure].unit->column_width,
			measure_specs[measure].name);
	fprintf(out, "%*s  %s\n", calls_width, "calls", by);
	for (guint i = 0; i < listed.rows->len; i++) {
		const struct row *row = listed.rows->pdata[i];

		FOR_EACH_CHARGED_MEASURE (measure, report->run->measures)
			fprintf(out, "%*s ", measure_specs[measure].unit->column_width,
				label_amount(measure, row->amounts[measure]).text);
		fprintf(out, "%*s  %s\n", calls_width,
			calls_text(row->calls, row->calls_estimated).text,
			listing_label(report, &listed, row));
	}
	if (report->options->brief)
		return;
	fputc('\n', out);
	FOR_EACH_CHARGED_MEASURE (measure, report->run->measures)
		fprintf(out, " %-13s %s\n", measure_specs[measure].name,
			label_measure(report->run, measure));
}
