#include <getopt.h>

#include "cli/reading.h"
#include "converters/analysis/match.h"
#include "converters/writers/slowest/slowest_report.h"

struct slowest_request {
	char **argv;
	uint64_t limit;
	int wants_json;
};

static int require_calls(const struct slowest *slowest, const struct run *run, struct error *error)
{
	/* That no call was slow is an answer too. */
	if (slowest->longest.count || (run->shows_kept && slowest_has_spread(slowest)))
		return 0;
	if (run->shows_kept && (slowest->unspread_calls || slowest->has_counted))
		return error_set(
			error, 0,
			"no slow call of '%s' was kept by %s; record with --keep-slow '%s:TIME'",
			slowest->glob, run->kept_options, slowest->glob);
	if (slowest->lacks_sums)
		return error_set(error, 0,
				 "no call of '%s' that was kept as slow passes the filters",
				 slowest->glob);
	if (slowest->has_counted)
		return error_set(
			error, 0,
			"these calls of '%s' were counted, not timed, and none was seen to be "
			"slow; record with --time '%s' or --every-call",
			slowest->glob, slowest->glob);
	if (!run->reading_filters)
		return error_set(error, 0, "'%s' was not called while the recording was on",
				 slowest->glob);
	return error_set(error, 0, "no call of '%s' passes the filters", slowest->glob);
}

static int list_standouts(struct reading *reading, const struct slowest_request *request)
{
	g_autoptr(GString) operands = g_string_new("");
	struct standouts *standouts = standouts_new();
	int result = reading_read(reading, &standouts->consumer);

	for (char **path = request->argv + optind; *path; path++) {
		g_autofree char *operand = command_operand(*path);

		g_string_append_printf(operands, " %s", operand);
	}
	if (reading->typed_filters->len)
		g_string_append_printf(operands, " %s", reading->typed_filters->str);
	if (result == 0)
		standouts_finish(standouts, request->limit);
	if (result == 0 && request->wants_json)
		standouts_write_json(reading->out, standouts, reading->run, operands->str);
	else if (result == 0)
		standouts_write_text(reading->out, standouts, reading->run, operands->str,
				     output_wants_colour(reading->output));
	standouts_free(standouts);
	return result;
}

static bool is_directory(const char *path)
{
	return g_file_test(path, G_FILE_TEST_IS_DIR);
}

static int find_slowest(struct reading *reading, void *data)
{
	const struct slowest_request *request = data;
	const char *const *operands = reading->paths;
	const char *const *traces = operands[1] ? operands + 1 : reading_default_paths;
	const char *glob = request->argv[optind];

	if (!glob || (is_directory(glob) && (strpbrk(glob, "/.") || !is_directory(*traces))))
		return list_standouts(reading, request);
	reading->paths = traces;

	struct slowest *slowest = slowest_new(glob, request->limit);
	int result = reading_read(reading, &slowest->consumer);

	if (result == 0)
		result = match_require_function(reading->run, glob, &reading->error);
	/* A word that names both a function and a directory means the function. */
	if (result != 0 && is_directory(glob)) {
		slowest_free(slowest);
		reading->paths = operands;
		return list_standouts(reading, request);
	}
	if (result == 0) {
		slowest_finish(slowest, reading->run);
		result = require_calls(slowest, reading->run, &reading->error);
	}
	if (result == 0)
		result = reading_find_holders(reading, slowest->waits);
	if (result == 0 && request->wants_json)
		slowest_write_json(reading->out, slowest, reading->run);
	else if (result == 0)
		slowest_write_text(reading->out, slowest, reading->run,
				   output_wants_colour(reading->output));
	slowest_free(slowest);
	return result;
}

static int run(int argc, char **argv)
{
	struct slowest_request request = { .argv = argv, .limit = 15 };
	const struct option_spec options[] = {
		{ "top", 0, "N", "list the N longest calls, or N functions (default: 15)",
		  option_count, &request.limit, .least = 1, .most = 10000 },
		reading_format_option(&request.wants_json),
		{ 0 },
	};
	const struct syntax syntax = {
		.operands = "[FUNCTION] [TRACE...]",
		.description = "Lists a function's longest calls, and says where each took longer "
			       "than an\n"
			       "ordinary call of its kind. FUNCTION is a name, an alias or a glob. "
			       "Without it,\n"
			       "lists the functions whose longest call stands out. To tell "
			       "preemption from slow\n"
			       "code, record with --cpu.\n",
		.example = "  ctrace slowest\n"
			   "  ctrace slowest handle\n",
		.options = options,
	};

	return reading_run(&syntax, argc, argv, find_slowest, &request);
}

const struct command command_slowest = { "explain a function's longest calls", run };
