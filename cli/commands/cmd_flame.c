#include "cli/reading.h"

static int draw(struct reading *reading, void *job)
{
	return reading_require_file(reading, "svg") < 0 ? -1 : reading_write(reading, job);
}

static int run(int argc, char **argv)
{
	struct format_job job = format_job_new(format_named("flame"));
	const struct option_spec options[] = {
		{ "weight", 0, "MEASURE", "what widths stand for (default: time)", option_choice,
		  &job.settings.weight, measure_names() },
		{ "inverted", 0, NULL, "draw the graph from the top down, as icicles", option_flag,
		  &job.settings.flame.inverted },
		{ "reverse", 0, NULL,
		  "start at the functions that did the work, and show their callers", option_flag,
		  &job.settings.flame.reverse },
		{ "title", 0, "TEXT", "the heading (default: the program's name)", option_text,
		  &job.settings.flame.title },
		{ 0 },
	};
	const struct syntax syntax = {
		.operands = "[TRACE...]",
		.description = "Draws a flame graph as one SVG file. In a browser, click a frame "
			       "to zoom, point\n"
			       "at it for details, and press / to search.\n",
		.example = "  ctrace flame -o app.svg\n",
		.options = options,
	};

	return reading_run(&syntax, argc, argv, draw, &job);
}

const struct command command_flame = { "draw a flame graph", run };
