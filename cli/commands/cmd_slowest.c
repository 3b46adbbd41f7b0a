#include <getopt.h>

#include "cli/colour.h"
#include "cli/command.h"
#include "cli/reading.h"
#include "common/base/quantity.h"
#include "converters/analysis/match.h"
#include "converters/writers/slowest/slowest_report.h"

enum slowest_format {
	FORMAT_TEXT,
	FORMAT_JSON
};
static const char *const format_names[] = { "text", "json", NULL };

struct settings {
	int format;
	uint64_t limit;
};

enum {
	OPTION_FORMAT = OPTION_LONG_ONLY,
	OPTION_TOP
};

static const struct option_spec options[] = {
	{ "top", OPTION_TOP, "N", "list the N longest calls (default: 15)" },
	{ "format", OPTION_FORMAT, "FORMAT", "the output's format (default: text)", format_names },
	{ 0 },
};

static int take_option(void *data, int key, const char *value, struct error *error)
{
	struct settings *settings = data;

	if (key == OPTION_TOP)
		return parse_count(value, 1, 10000, &settings->limit, error);
	settings->format = parse_choice(value, format_names, error);
	return MIN(settings->format, 0);
}

static int find_slowest(struct reading *reading, const char *glob, const struct settings *settings)
{
	struct slowest *slowest = slowest_new(glob, settings->limit);
	int result = reading_read(reading, &slowest->consumer);

	slowest_finish(slowest);
	if (result == 0)
		result = match_require_function(reading->run, glob, &reading->error);
	if (result == 0 && !slowest->durations.count)
		result = error_set(&reading->error, 0, "no call of '%s' passes the filters", glob);
	if (result == 0 && settings->format == FORMAT_JSON)
		slowest_write_json(reading->out, slowest, reading->run);
	else if (result == 0)
		slowest_write_text(reading->out, slowest, reading->run,
				   wants_colour(reading->output));
	slowest_free(slowest);
	return result;
}

static int run(int argc, char **argv)
{
	static const char *const default_paths[] = { DEFAULT_TRACE, NULL };
	struct settings settings = { FORMAT_TEXT, 15 };
	const struct syntax syntax = {
		.operands = "FUNCTION [TRACE...]",
		.description = "Lists a function's longest calls, and says where each took longer "
			       "than the median\n"
			       "call. FUNCTION is a name, an alias or a glob.\n",
		.example = "  ctrace slowest handle\n",
		.own = { options, take_option, &settings },
	};
	struct reading reading;
	int status = reading_begin(&reading, &syntax, argc, argv);

	if (status != OPTIONS_PARSED)
		return status;
	if (optind == argc)
		return reading_end(&reading,
				   error_set(&reading.error, 0,
					     "slowest needs a function's name; 'ctrace report "
					     "--sort=max' shows which have slow calls"));
	reading.paths = reading.paths[1] ? reading.paths + 1 : default_paths;
	return reading_end(&reading, find_slowest(&reading, argv[optind], &settings));
}

const struct command command_slowest = { "explain a function's longest calls", run };
