#include "cli/call_writing.h"
#include "cli/command.h"
#include "common/base/quantity.h"
#include "converters/writers/flame/folded.h"

enum format {
	FORMAT_TRACE_EVENT,
	FORMAT_FOLDED,
	FORMAT_FORP
};
static const char *const format_names[] = { "trace-event", "folded", "forp", NULL };

struct settings {
	int format;
	int weight;
	uint64_t max_calls;
	bool has_weight;
	bool has_max_calls;
};

enum {
	OPTION_FORMAT = OPTION_LONG_ONLY,
	OPTION_MAX_CALLS,
	OPTION_WEIGHT
};

static struct option_spec options[] = {
	{ "format", OPTION_FORMAT, "FORMAT", "what to write", format_names },
	{ "max-calls", OPTION_MAX_CALLS, "N",
	  "keep a timeline's N longest calls, so that viewers\nopen it (default 500000; 0 for "
	  "all)" },
	{ "weight", OPTION_WEIGHT, "MEASURE",
	  "what folded stacks weigh (default time: self time\nin nanoseconds)" },
	{ 0 },
};

static int take_option(void *data, int key, const char *value, struct error *error)
{
	struct settings *settings = data;

	switch (key) {
	case OPTION_FORMAT:
		settings->format = parse_choice(value, format_names, error);
		return MIN(settings->format, 0);
	case OPTION_WEIGHT:
		settings->has_weight = true;
		settings->weight = parse_choice(value, measure_names(), error);
		return MIN(settings->weight, 0);
	default:
		settings->has_max_calls = true;
		return parse_count(value, 0, UINT32_MAX, &settings->max_calls, error);
	}
}

static int write_folded(struct reading *reading, enum measure weight)
{
	struct path_tree *tree = path_tree_new(&PATH_COLUMN(weight), 1, FOLDED_MAX_DEPTH);
	int result = reading_read(reading, &tree->consumer);

	if (result == 0)
		result = run_require_measure(reading->run, weight, &reading->error);
	if (result == 0) {
		path_tree_finish(tree, reading->run);
		if (reading->run->sampled && weight == MEASURE_TIME)
			run_warn(reading->run,
				 "these times are sampled, as the trace is a summary");
		folded_write(reading->out, tree, reading->run);
	}
	path_tree_free(tree);
	return result;
}

static int export(struct reading *reading, const struct settings *settings)
{
	if (settings->has_weight && settings->format != FORMAT_FOLDED)
		return error_set(&reading->error, 0, "--weight needs --format=folded");
	if (settings->has_max_calls && settings->max_calls &&
	    settings->format != FORMAT_TRACE_EVENT)
		return error_set(&reading->error, 0,
				 "--max-calls needs --format=trace-event; --min-duration leaves "
				 "short calls out of any format");
	if (settings->format == FORMAT_FOLDED)
		return write_folded(reading, settings->weight);
	if (settings->format == FORMAT_FORP)
		return write_calls(reading, forp_new(reading->out));
	return write_calls(reading, timeline_new(reading->out, settings->max_calls));
}

static int run(int argc, char **argv)
{
	struct settings settings = { .weight = MEASURE_TIME, .max_calls = 500000 };
	const struct syntax syntax = {
		.operands = "[TRACE...]",
		.description = "Writes a timeline for Perfetto, Chrome's viewers and speedscope, "
			       "folded stacks,\n"
			       "or forp's dump. An output whose name ends in .gz is compressed.\n",
		.example = "  ctrace export -o app.json.gz\n"
			   "  ctrace export --format=folded -o app.folded\n",
		.own = { options, take_option, &settings },
	};
	struct reading reading;

	options[2].choices = measure_names();

	int status = reading_begin(&reading, &syntax, argc, argv);

	if (status != OPTIONS_PARSED)
		return status;
	return reading_end(&reading, export(&reading, &settings));
}

const struct command command_export = { "write a timeline, folded stacks or forp's dump", run };
