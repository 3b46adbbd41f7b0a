#include "cli/reading.h"
#include "converters/writers/html/page.h"

static int write_page(struct reading *reading, void *title)
{
	if (reading_require_file(reading, "html") < 0)
		return -1;

	struct overview *overview = overview_new(reading->run, FLAME_MAX_DEPTH);
	int result = reading_read(reading, &overview->fanout.consumer);

	overview_finish(overview);
	if (result == 0)
		page_write(reading->out, overview, *(const char **)title);
	overview_free(overview);
	return result;
}

static int run(int argc, char **argv)
{
	const char *title = NULL;
	const struct option_spec options[] = {
		{ "title", 0, "TEXT", "the heading (default: the program's name)", option_text,
		  &title },
		{ 0 },
	};
	const struct syntax syntax = {
		.operands = "[TRACE...]",
		.description = "Writes one page that works offline: flame graphs, a table of "
			       "functions, and each\n"
			       "function's callers, callees, durations and longest calls.\n",
		.example = "  ctrace html -o app.html\n",
		.options = options,
	};

	return reading_run(&syntax, argc, argv, write_page, &title);
}

const struct command command_html = { "write one page with tables and flame graphs", run };
