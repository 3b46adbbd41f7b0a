#include "cli/command.h"
#include "cli/reading.h"
#include "common/base/quantity.h"
#include "converters/writers/flame/flame.h"

struct settings {
	int weight;
	struct flame_options flame;
};

enum {
	OPTION_WEIGHT = OPTION_LONG_ONLY,
	OPTION_INVERTED,
	OPTION_REVERSE,
	OPTION_TITLE
};

static int take_option(void *data, int key, const char *value, struct error *error)
{
	struct settings *settings = data;

	if (key == OPTION_WEIGHT)
		settings->weight = parse_choice(value, measure_names(), error);
	else if (key == OPTION_INVERTED)
		settings->flame.inverted = true;
	else if (key == OPTION_REVERSE)
		settings->flame.reverse = true;
	else
		settings->flame.title = value;
	return MIN(settings->weight, 0);
}

static int draw(struct reading *reading, const struct settings *settings)
{
	struct path_column columns[] = { PATH_COLUMN(MEASURE_CALLS),
					 PATH_COLUMN(settings->weight) };
	struct path_tree *tree = path_tree_new(columns, G_N_ELEMENTS(columns), FLAME_MAX_DEPTH);
	int result = reading_read(reading, &tree->consumer);

	if (result == 0)
		result = run_require_measure(reading->run, settings->weight, &reading->error);
	if (result == 0) {
		path_tree_finish(tree, reading->run);

		struct flame *flame = flame_new(tree, reading->run, &settings->flame);

		flame_write_svg(reading->out, flame);
		flame_free(flame);
	}
	path_tree_free(tree);
	return result;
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
	struct settings settings = { MEASURE_TIME, { .calls_column = 0, .weight_column = 1 } };
	const struct syntax syntax = {
		.operands = "[TRACE...]",
		.description = "Draws a flame graph as one SVG file. In a browser, click a frame "
			       "to zoom, point\n"
			       "at it for details, and press / to search.\n",
		.example = "  ctrace flame -o app.svg\n",
		.own = { options, take_option, &settings },
	};
	struct reading reading;
	int status = reading_begin(&reading, &syntax, argc, argv);

	if (status != OPTIONS_PARSED)
		return status;
	return reading_end(&reading, draw(&reading, &settings));
}

const struct command command_flame = { "draw a flame graph", run };
