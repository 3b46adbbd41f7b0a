#include "cli/command.h"
#include "cli/reading.h"

enum {
	OPTION_WEIGHT = OPTION_LONG_ONLY,
	OPTION_INVERTED,
	OPTION_REVERSE,
	OPTION_TITLE
};

static int take_option(void *data, int key, const char *value, struct error *error)
{
	struct format_settings *settings = data;

	if (key == OPTION_WEIGHT)
		return format_options[FORMAT_OPTION_WEIGHT].parse(settings, value, error);
	if (key == OPTION_INVERTED)
		settings->flame.inverted = true;
	else if (key == OPTION_REVERSE)
		settings->flame.reverse = true;
	else
		settings->flame.title = value;
	return 0;
}

static int run(int argc, char **argv)
{
	const struct option_spec options[] = {
		{ "weight", OPTION_WEIGHT, "MEASURE", "what widths stand for (default: time)",
		  measure_names() },
		{ "inverted", OPTION_INVERTED, NULL,
		  "draw the graph from the top down, as icicles" },
		{ "reverse", OPTION_REVERSE, NULL,
		  "start at the functions that did the work, and show their callers" },
		{ "title", OPTION_TITLE, "TEXT", "the heading (default: the program's name)" },
		{ 0 },
	};
	struct format_job job = format_job_new(format_named("flame"));
	const struct syntax syntax = {
		.operands = "[TRACE...]",
		.description = "Draws a flame graph as one SVG file. In a browser, click a frame "
			       "to zoom, point\n"
			       "at it for details, and press / to search.\n",
		.example = "  ctrace flame -o app.svg\n",
		.own = { options, take_option, &job.settings },
	};
	struct reading reading;
	int status = reading_begin(&reading, &syntax, argc, argv);

	if (status != OPTIONS_PARSED)
		return status;
	return reading_end(&reading, reading_write(&reading, &job));
}

const struct command command_flame = { "draw a flame graph", run };
