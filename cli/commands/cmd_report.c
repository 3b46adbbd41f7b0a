#include "cli/command.h"
#include "cli/reading.h"
#include "common/base/quantity.h"

enum {
	BY = OPTION_LONG_ONLY,
	SORT,
	FORMAT,
	SPREAD,
	FIRST_GPROF_ONLY
};

enum table {
	FLAT = 1 << 0,
	GRAPH = 1 << 1
};

struct settings {
	struct report_options *options;
	bool hide_static;
	unsigned wanted;    /* enum table */
	unsigned mentioned; /* by any of -p -P -q -Q */
};

/* In the order of enum report_sort. run() appends the measures. */
static const char *sort_keys[SORT_MEASURE + MEASURE_COUNT + 1] = { "self", "total", "name", "max",
								   "p99" };

static const struct option_spec own_options[] = {
	{ "no-static", 'a', NULL, "charge static functions to their callers" },
	{ "brief", 'b', NULL, "leave out the explanations" },
	{ "flat-profile", 'p', "[SYM]", "print the flat profile; only of SYM" },
	{ "no-flat-profile", 'P', "[SYM]", "no flat profile; or one without SYM" },
	{ "graph", 'q', "[SYM]", "print the call graph; only of SYM and its callees" },
	{ "no-graph", 'Q', "[SYM]", "no call graph; or one without SYM" },
	{ "display-unused-functions", 'z', NULL, "also list functions that were never called" },
	{ "by", BY, "WHAT", "what a row stands for (default: function)", profile_by_names },
	{ "sort", SORT, "KEY", "the order of the rows (default: self)", sort_keys },
	{ "spread", SPREAD, NULL, "print the minimum, median, p99 and maximum" },
	{ "format", FORMAT, "FORMAT", "the output's format (default: text)", report_format_names },
};

static const char use_filters[] = "use --inside, --not-inside, -qSYM or -QSYM";
static const char use_lines[] =
	"use --by=line for each line that makes a call, or gcov for every line";
static const char use_json[] = "--format=json has each function's file and line";
static const char use_order[] = "--format=csv --sort=calls lists the functions by use";
static const char no_need[] = "leave it out: the trace holds all names, as the source spells them";

/* gprof's other options, and what to do instead. */
static const struct gprof_option {
	struct option_spec spec;
	const char *instead;
} gprof_options[] = {
	{ { "annotated-source", 'A', "[SYM]", NULL }, use_lines },
	{ { "no-annotated-source", 'J', "[SYM]", NULL }, use_lines },
	{ { "line", 'l', NULL, NULL }, use_lines },
	{ { "all-lines", 'x', NULL, NULL }, use_lines },
	{ { "separate-files", 'y', NULL, NULL }, use_lines },
	{ { "table-length", 't', "[N]", NULL }, use_lines },
	{ { "directory-path", 'I', "[DIRS]", NULL }, "leave it out: no sources are read" },
	{ { "exec-counts", 'C', "[SYM]", NULL }, "use -p --sort=calls" },
	{ { "no-exec-counts", 'Z', "[SYM]", NULL }, "use -PSYM --sort=calls" },
	{ { "min-count", 'm', "[N]", NULL }, "use --sort=calls or --min-duration" },
	{ { "sum", 's', NULL, NULL }, "name several traces, and they are summed" },
	{ { "file-info", 'i', NULL, NULL }, "use 'ctrace info'" },
	{ { "debug", 'd', "[N]", NULL }, "use 'ctrace info' or 'ctrace replay'" },
	{ { "static-call-graph", 'c', NULL, NULL },
	  "only calls that ran are known; -z lists the unused functions" },
	{ { "time", 'n', "[SYM]", NULL }, use_filters },
	{ { "no-time", 'N', "[SYM]", NULL }, use_filters },
	{ { "gprof-e", 'e', "[SYM]", NULL }, "use -QSYM" },
	{ { "gprof-E", 'E', "[SYM]", NULL }, "use --not-inside" },
	{ { "gprof-f", 'f', "[SYM]", NULL }, "use -qSYM" },
	{ { "gprof-F", 'F', "[SYM]", NULL }, "use --inside" },
	{ { "gprof-k", 'k', "[ARC]", NULL }, use_filters },
	{ { "gprof-B", 'B', "[SYM]", NULL }, "use -q" },
	{ { "print-path", 'L', NULL, NULL }, use_json },
	{ { "inline-file-names", FIRST_GPROF_ONLY, NULL, NULL }, use_json },
	{ { "function-ordering", 'r', NULL, NULL }, use_order },
	{ { "file-ordering", 'R', "[FILE]", NULL }, use_order },
	{ { "traditional", 'T', NULL, NULL },
	  "there is one layout; use --format=csv or json for others" },
	{ { "width", 'w', "[N]", NULL },
	  "the index has three columns; use --format=csv for other layouts" },
	{ { "version", 'v', NULL, NULL }, "use 'ctrace --version'" },
	{ { "file-format", 'O', "[NAME]", NULL }, "leave it out: the kind of trace is recognised" },
	{ { "ignore-non-functions", 'D', NULL, NULL }, no_need },
	{ { "external-symbol-table", 'S', "[FILE]", NULL }, no_need },
	{ { "demangle", FIRST_GPROF_ONLY + 1, "[STYLE]", NULL }, no_need },
	{ { "no-demangle", FIRST_GPROF_ONLY + 2, NULL, NULL }, no_need },
};

static int refuse_gprof_option(int key, struct error *error)
{
	const struct gprof_option *option = gprof_options;

	while (option->spec.key != key)
		option++;
	return error_set(error, 0, "ctrace does not have this option of gprof's; %s",
			 option->instead);
}

/* As in gprof: a symbol asks for its table, even one that is to be left out of it. */
static void choose_table(struct settings *settings, int key, const char *symbol)
{
	enum table table = g_ascii_tolower(key) == 'p' ? FLAT : GRAPH;
	struct symbol_choice *choice =
		table == FLAT ? &settings->options->flat : &settings->options->graph;

	settings->mentioned |= table;
	if (symbol || g_ascii_islower(key))
		settings->wanted |= table;
	else
		settings->wanted &= ~table;
	if (!symbol)
		return;

	GPtrArray **symbols = g_ascii_islower(key) ? &choice->only : &choice->without;

	/* gprof's users write C++ names whole: -p'add(long, long)'. */
	g_autoptr(GString) list = g_string_new(symbol);

	g_string_replace(list, "\\, ", ", ", 0);
	g_string_replace(list, ", ", "\\, ", 0);
	globs_add(symbols, list->str);
}

static int take_sort(struct report_options *options, const char *value, struct error *error)
{
	int key = parse_choice(value, sort_keys, error);

	if (key < 0)
		return -1;
	options->sort = MIN(key, SORT_MEASURE);
	options->sort_measure = MAX(key - SORT_MEASURE, 0);
	return 0;
}

static int take_option(void *data, int key, const char *value, struct error *error)
{
	struct settings *settings = data;
	struct report_options *options = settings->options;
	int choice = 0;

	switch (key) {
	case 'a':
		settings->hide_static = true;
		break;
	case 'b':
		options->brief = true;
		break;
	case 'z':
		options->with_unused = true;
		break;
	case 'p':
	case 'P':
	case 'q':
	case 'Q':
		choose_table(settings, key, value);
		break;
	case SPREAD:
		options->spread = true;
		break;
	case BY:
		options->by = choice = parse_choice(value, profile_by_names, error);
		break;
	case FORMAT:
		options->format = choice = parse_choice(value, report_format_names, error);
		break;
	case SORT:
		return take_sort(options, value, error);
	default:
		return refuse_gprof_option(key, error);
	}
	return MIN(choice, 0);
}

static int settle_tables(struct settings *settings, struct error *error)
{
	struct report_options *options = settings->options;

	if (options->by != BY_FUNCTION &&
	    (options->flat.only || options->flat.without || settings->wanted & GRAPH ||
	     options->with_unused || settings->mentioned & ~settings->wanted & FLAT))
		return error_set(error, 0,
				 "-pSYM, -P, -q and -z are about functions, not --by=%s; --inside "
				 "and --not-inside choose calls",
				 profile_by_names[options->by]);
	/* A table shows what it is sorted by. */
	options->spread |= options->sort == SORT_MAX || options->sort == SORT_P99;

	unsigned tables =
		settings->wanted |
		(options->spread || options->sort_measure >= FIRST_CHARGED_MEASURE ? FLAT : 0);

	if (!tables)
		tables = (FLAT | GRAPH) & ~settings->mentioned;
	if (!tables)
		return error_set(error, 0, "-P and -Q together leave nothing to print");
	options->without_flat = !(tables & FLAT);
	options->without_graph = !(tables & GRAPH);
	return 0;
}

static int report(struct reading *reading, struct settings *settings, struct format_job *job)
{
	if (settle_tables(settings, &reading->error) < 0)
		return -1;
	reading->filter.hide_static = settings->hide_static;
	return reading_write(reading, job);
}

static void clear_choice(struct symbol_choice *choice)
{
	g_clear_pointer(&choice->only, g_ptr_array_unref);
	g_clear_pointer(&choice->without, g_ptr_array_unref);
}

static int run(int argc, char **argv)
{
	struct option_spec options[G_N_ELEMENTS(own_options) + G_N_ELEMENTS(gprof_options) + 1] = {
		0
	};
	struct format_job job = format_job_new(format_named("report"));
	struct settings settings = { .options = &job.settings.report };
	const struct syntax syntax = {
		.operands = "[TRACE...]",
		.description =
			"Prints a flat profile, a call graph and an index, in gprof's layout.\n"
			"TRACE is ctrace.data unless given; several are summed.\n"
			"SYM is a function's GLOB, a source FILE or FILE:GLOB, written with no "
			"space: -pmain.\n",
		.example = "  ctrace report -b -p\n"
			   "  ctrace report --inside=handle --sort=p99\n",
		.own = { options, take_option, &settings },
	};
	struct reading reading;

	memcpy(sort_keys + SORT_MEASURE, measure_names(), MEASURE_COUNT * sizeof(*sort_keys));
	memcpy(options, own_options, sizeof own_options);
	for (size_t i = 0; i < G_N_ELEMENTS(gprof_options); i++)
		options[G_N_ELEMENTS(own_options) + i] = gprof_options[i].spec;

	int status = reading_begin(&reading, &syntax, argc, argv);

	if (status == OPTIONS_PARSED)
		status = reading_end(&reading, report(&reading, &settings, &job));
	clear_choice(&settings.options->flat);
	clear_choice(&settings.options->graph);
	return status;
}

const struct command command_report = { "print time and calls per function, as gprof does", run };
