#include <math.h>
#include <signal.h>

#include "cli/reading.h"
#include "cli/sides.h"
#include "common/base/quantity.h"
#include "converters/writers/diff/diff.h"

enum {
	EXIT_LIMIT_PASSED = 1,
	UNSET = -1
};

enum diff_format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_MARKDOWN,
	FORMAT_SVG
};
static const char *const format_names[] = { "text", "json", "markdown", "svg", NULL };

struct diff_request {
	struct sides sides;
	GArray *gates;
	int format;
	int weight;
	uint64_t rows;
	bool gate_failed;
};

static int add_gate(const struct option_spec *option, const char *text, struct error *error)
{
	g_auto(GStrv) halves = g_strsplit(text, ":", 2);
	const char *limit = halves[0] && halves[1] ? halves[1] : "";
	char *end;
	double percent = g_ascii_strtod(limit, &end);

	if (!isfinite(percent) || percent < 0 || end == limit || strcmp(end, "%") != 0)
		return error_set(error, 0, "'%s' is not a limit such as time:5%%", text);

	int measure = parse_choice(halves[0], measure_names(), error);
	struct gate gate = { .measure = measure, .limit_percent = percent };

	if (measure >= 0)
		g_array_append_val((GArray *)option->target, gate);
	return MIN(measure, 0);
}

static int count_sides(const struct diff_request *request, struct reading *reading,
		       uint32_t counts[SIDE_COUNT])
{
	sides_count(&request->sides, reading->paths, counts);
	if (counts[SIDE_OLD] && counts[SIDE_NEW] &&
	    (request->sides.after_vs || counts[SIDE_NEW] == 1))
		return 0;
	return error_set(&reading->error, 0,
			 "diff takes two traces, OLD NEW, or several as OLD... --vs NEW...");
}

static void write_comparison(struct reading *reading, const struct comparison *comparison,
			     const struct diff_request *request)
{
	const char *path = reading->output_path ? reading->output_path : "";
	struct diff_style style = {
		.rows = request->rows,
		.markdown = request->format == FORMAT_MARKDOWN,
		.colour =
			request->format != FORMAT_MARKDOWN && output_wants_colour(reading->output),
	};

	if (request->format == FORMAT_SVG ||
	    (request->format == UNSET && g_str_has_suffix(path, ".svg")))
		diff_write_flame(reading->out, comparison, reading->run);
	else if (request->format == FORMAT_JSON)
		diff_write_json(reading->out, comparison, reading->run);
	else
		diff_write_table(reading->out, comparison, reading->run, &style);
}

static enum measure chosen_measure(const struct diff_request *request)
{
	if (request->weight != UNSET)
		return request->weight;
	return request->gates->len ? g_array_index(request->gates, struct gate, 0).measure
				   : MEASURE_TIME;
}

static int compare(struct reading *reading, void *data)
{
	struct diff_request *request = data;
	uint32_t counts[SIDE_COUNT];

	if (count_sides(request, reading, counts) < 0)
		return -1;
	sides_warn_of_backups(reading->paths, counts, reading->run);
	/* A limit must mean the same in every format, so it has the idle threads as JSON does. */
	if (request->format != FORMAT_JSON && !request->gates->len)
		run_gather_idle(reading->run, chosen_measure(request));

	struct comparison *comparison =
		comparison_new(counts[SIDE_OLD], counts[SIDE_NEW], chosen_measure(request),
			       request->gates, FLAME_MAX_DEPTH);
	int result = reading_read(reading, &comparison->fanout.consumer);

	if (result == 0)
		result = comparison_finish(comparison, reading->run, &reading->error);
	if (result == 0)
		write_comparison(reading, comparison, request);
	request->gate_failed = comparison->failed;
	comparison_free(comparison);
	return result;
}

static int run(int argc, char **argv)
{
	g_autoptr(GArray) gates = g_array_new(FALSE, FALSE, sizeof(struct gate));
	struct diff_request request = {
		.sides = { argv }, .gates = gates, .format = UNSET, .weight = UNSET, .rows = 20
	};
	const struct option_spec options[] = {
		sides_option(&request.sides),
		{ "fail-above", 0, "MEASURE:N%",
		  "exit with 1 if the measure grew by more than N% and by more than noise; may be "
		  "repeated",
		  add_gate, request.gates },
		{ "weight", 0, "MEASURE",
		  "what to compare (default: the first measure of --fail-above, or else time)",
		  option_choice, &request.weight, measure_names() },
		{ "format", 0, "FORMAT",
		  "svg is a flame graph (default: text, or svg if FILE ends in .svg)",
		  option_choice, &request.format, format_names },
		{ "top", 0, "N", "list the N largest changes (default: 20; 0 for all)",
		  option_count, &request.rows, .most = UINT32_MAX },
		{ 0 },
	};
	const struct syntax syntax = {
		.operands = "OLD NEW | OLD... --vs NEW...",
		.description = "Says whether the run changed, and in which functions, largest "
			       "change first.\n"
			       "Each trace is one run. To tell a change in time from noise, give "
			       "five traces\n"
			       "on each side, and record old and new in turn.\n",
		.example = "  ctrace diff before after -o change.svg\n"
			   "  ctrace diff old-* --vs new-* --inside handle --fail-above=time:5%\n",
		.options = options,
	};

	signal(SIGPIPE, SIG_IGN); /* keeps the exit status if `head` closes the pipe */

	int status = reading_run(&syntax, argc, argv, compare, &request);

	sides_clear(&request.sides);
	return status == 0 && request.gate_failed ? EXIT_LIMIT_PASSED : status;
}

const struct command command_diff = { "compare runs, and gate a CI job on the change", run };
