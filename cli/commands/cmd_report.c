#include "cli/reading.h"
#include "common/base/quantity.h"
#include "converters/writers/report/holders.h"

enum gprof_table {
	FLAT = 1 << 0,
	GRAPH = 1 << 1
};

struct report_request {
	struct format_job job;
	bool hide_static;
	unsigned wanted;    /* enum gprof_table */
	unsigned mentioned; /* by any of -p -P -q -Q */
};

static const char use_filters[] = "use --inside, --not-inside, -qSYM or -QSYM";
static const char use_lines[] =
	"use --by=line for each line that makes a call, or gcov for every line";
static const char use_json[] = "--format=json has each function's file and line";
static const char use_order[] = "--format=csv --sort=calls lists the functions by use";
static const char no_need[] = "leave it out: the trace holds all names, as the source spells them";

static int refuse(const struct option_spec *option, const char *value, struct error *error)
{
	(void)value;
	return error_set(error, 0, "ctrace does not have this option of gprof's; %s", option->help);
}

/* gprof's other options. The help of each says what to do instead. */
static const struct option_spec gprof_options[] = {
	{ "annotated-source", 'A', "[SYM]", use_lines, refuse },
	{ "no-annotated-source", 'J', "[SYM]", use_lines, refuse },
	{ "line", 'l', NULL, use_lines, refuse },
	{ "all-lines", 'x', NULL, use_lines, refuse },
	{ "separate-files", 'y', NULL, use_lines, refuse },
	{ "table-length", 't', "[N]", use_lines, refuse },
	{ "directory-path", 'I', "[DIRS]", "leave it out: no sources are read", refuse },
	{ "exec-counts", 'C', "[SYM]", "use -p --sort=calls", refuse },
	{ "no-exec-counts", 'Z', "[SYM]", "use -PSYM --sort=calls", refuse },
	{ "min-count", 'm', "[N]", "use --sort=calls or --min-duration", refuse },
	{ "sum", 's', NULL, "name several traces, and they are summed", refuse },
	{ "file-info", 'i', NULL, "use 'ctrace info'", refuse },
	{ "debug", 'd', "[N]", "use 'ctrace info' or 'ctrace replay'", refuse },
	{ "static-call-graph", 'c', NULL,
	  "only calls that ran are known; -z lists the unused functions", refuse },
	{ "time", 'n', "[SYM]", use_filters, refuse },
	{ "no-time", 'N', "[SYM]", use_filters, refuse },
	{ "gprof-e", 'e', "[SYM]", "use -QSYM", refuse },
	{ "gprof-E", 'E', "[SYM]", "use --not-inside", refuse },
	{ "gprof-f", 'f', "[SYM]", "use -qSYM", refuse },
	{ "gprof-F", 'F', "[SYM]", "use --inside", refuse },
	{ "gprof-k", 'k', "[ARC]", use_filters, refuse },
	{ "gprof-B", 'B', "[SYM]", "use -q", refuse },
	{ "print-path", 'L', NULL, use_json, refuse },
	{ "inline-file-names", 0, NULL, use_json, refuse },
	{ "function-ordering", 'r', NULL, use_order, refuse },
	{ "file-ordering", 'R', "[FILE]", use_order, refuse },
	{ "traditional", 'T', NULL, "there is one layout; use --format=csv or json for others",
	  refuse },
	{ "width", 'w', "[N]", "the index has three columns; use --format=csv for other layouts",
	  refuse },
	{ "version", 'v', NULL, "use 'ctrace --version'", refuse },
	{ "file-format", 'O', "[NAME]", "leave it out: the kind of trace is recognised", refuse },
	{ "ignore-non-functions", 'D', NULL, no_need, refuse },
	{ "external-symbol-table", 'S', "[FILE]", no_need, refuse },
	{ "demangle", 0, "[STYLE]", no_need, refuse },
	{ "no-demangle", 0, NULL, no_need, refuse },
	{ 0 },
};

/* As in gprof, an option with a symbol turns its table on, even if it excludes that symbol. */
static int choose_table(const struct option_spec *option, const char *symbol, struct error *error)
{
	struct report_request *request = option->target;
	char key = option->letter;
	enum gprof_table table = g_ascii_tolower(key) == 'p' ? FLAT : GRAPH;
	struct report_options *options = &request->job.settings.report;
	struct symbol_choice *choice = table == FLAT ? &options->flat : &options->graph;

	(void)error;
	request->mentioned |= table;
	if (symbol || g_ascii_islower(key))
		request->wanted |= table;
	else
		request->wanted &= ~table;
	if (!symbol)
		return 0;

	GPtrArray **symbols = g_ascii_islower(key) ? &choice->only : &choice->without;

	/* gprof's users write C++ names with their parameters: -p'add(long, long)'. */
	g_autoptr(GString) list = g_string_new(symbol);

	g_string_replace(list, "\\, ", ", ", 0);
	g_string_replace(list, ", ", "\\, ", 0);
	globs_add(symbols, list->str);
	return 0;
}

static int take_sort(const struct option_spec *option, const char *value, struct error *error)
{
	struct report_options *options = option->target;
	int key = parse_choice(value, option->choices, error);

	options->sort = MIN(key, SORT_MEASURE);
	options->sort_measure = MAX(key - SORT_MEASURE, 0);
	return MIN(key, 0);
}

static int settle_tables(struct report_request *request, struct error *error)
{
	struct report_options *options = &request->job.settings.report;

	if (options->by != BY_FUNCTION &&
	    (options->flat.only || options->flat.without || request->wanted & GRAPH ||
	     options->with_unused || request->mentioned & ~request->wanted & FLAT))
		return error_set(error, 0,
				 "-pSYM, -P, -q and -z are about functions, not --by=%s; --inside "
				 "and --not-inside choose calls",
				 profile_by_names[options->by]);
	/* A table shows what it is sorted by. */
	options->spread |= options->sort == SORT_MAX || options->sort == SORT_P99;

	unsigned tables =
		request->wanted |
		(options->spread || options->sort_measure >= FIRST_CHARGED_MEASURE ? FLAT : 0);

	if (!tables)
		tables = (FLAT | GRAPH) & ~request->mentioned;
	if (options->top && !request->wanted && tables & FLAT)
		tables = FLAT;
	if (!tables)
		return error_set(error, 0, "-P and -Q together leave nothing to print");
	options->without_flat = !(tables & FLAT);
	options->without_graph = !(tables & GRAPH);
	return 0;
}

static int report(struct reading *reading, void *data)
{
	struct report_request *request = data;
	const struct report_options *options = &request->job.settings.report;

	if (settle_tables(request, &reading->error) < 0)
		return -1;
	request->job.settings.report.for_people =
		options->top || output_is_terminal(reading->output);
	if (holders_can_explain(options->sort_measure) && options->format == REPORT_TEXT &&
	    options->by == BY_FUNCTION && !options->without_flat)
		request->job.format = format_named("holders");
	reading->filter.hide_static = request->hide_static;
	return reading_write(reading, &request->job);
}

static void clear_choice(struct symbol_choice *choice)
{
	g_clear_pointer(&choice->only, g_ptr_array_unref);
	g_clear_pointer(&choice->without, g_ptr_array_unref);
}

static int run(int argc, char **argv)
{
	/* In the order of enum report_sort, and followed by the measures. */
	const char *sort_keys[SORT_MEASURE + MEASURE_COUNT + 1] = { "self", "total", "name", "max",
								    "p99" };
	struct report_request request = { .job = format_job_new(format_named("report")) };
	struct report_options *chosen = &request.job.settings.report;
	const struct option_spec options[] = {
		{ "no-static", 'a', NULL, "charge static functions to their callers", option_flag,
		  &request.hide_static },
		{ "brief", 'b', NULL, "leave out the explanations", option_flag, &chosen->brief },
		{ "flat-profile", 'p', "[SYM]", "print the flat profile, or only SYM's rows",
		  choose_table, &request },
		{ "no-flat-profile", 'P', "[SYM]", "leave out the flat profile, or only SYM's rows",
		  choose_table, &request },
		{ "graph", 'q', "[SYM]", "print the call graph, or only SYM and its callees",
		  choose_table, &request },
		{ "no-graph", 'Q', "[SYM]", "leave out the call graph, or only SYM", choose_table,
		  &request },
		{ "display-unused-functions", 'z', NULL,
		  "also list functions that were never called", option_flag, &chosen->with_unused },
		{ "by", 0, "WHAT", "what a row stands for (default: function)", option_choice,
		  &chosen->by, profile_by_names },
		{ "sort", 0, "KEY", "the order of the rows (default: self)", take_sort, chosen,
		  sort_keys },
		{ "top", 0, "N", "print the first N rows, and one for the rest", option_count,
		  &chosen->top, .most = UINT32_MAX },
		{ "spread", 0, NULL, "print the minimum, median, p99 and maximum", option_flag,
		  &chosen->spread },
		{ "format", 0, "FORMAT", "the output's format (default: text)", option_choice,
		  &chosen->format, report_format_names },
		{ 0 },
	};
	const struct syntax syntax = {
		.operands = "[TRACE...]",
		.description =
			"Prints a flat profile, a call graph and an index, in gprof's layout.\n"
			"TRACE is ctrace.data unless given; several are summed.\n"
			"SYM is a function's GLOB, a source FILE, the LINE where a function "
			"begins,\n"
			"FILE:GLOB or FILE:LINE. It is written with no space, and may be a list:\n"
			"-Pread,write.\n",
		.example = "  ctrace report --top 20\n"
			   "  ctrace report --top 20 --hide-system\n"
			   "  ctrace report --inside=handle --sort=p99\n",
		.options = options,
		.hidden_options = gprof_options,
	};

	memcpy(sort_keys + SORT_MEASURE, measure_names(), MEASURE_COUNT * sizeof(*sort_keys));

	int status = reading_run(&syntax, argc, argv, report, &request);

	clear_choice(&chosen->flat);
	clear_choice(&chosen->graph);
	return status;
}

const struct command command_report = { "print time and calls per function, as gprof does", run };
