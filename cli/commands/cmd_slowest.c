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
	return error_set(error, 0, "no call of '%s' passes the filters", slowest->glob);
}

static int find_slowest(struct reading *reading, void *data)
{
	static const char *const default_paths[] = { DEFAULT_TRACE, NULL };
	const struct slowest_request *request = data;
	const char *glob = request->argv[optind];

	if (!glob)
		return error_set(
			&reading->error, 0,
			"slowest needs a function's name; 'ctrace report --sort=max' shows "
			"which have slow calls");
	reading->paths = reading->paths[1] ? reading->paths + 1 : default_paths;

	struct slowest *slowest = slowest_new(glob, request->limit);
	int result = reading_read(reading, &slowest->consumer);

	if (result == 0)
		result = match_require_function(reading->run, glob, &reading->error);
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
		{ "top", 0, "N", "list the N longest calls (default: 15)", option_count,
		  &request.limit, .least = 1, .most = 10000 },
		{ "format", 0, "FORMAT", "the output's format (default: text)", option_choice,
		  &request.wants_json, TEXT_OR_JSON },
		{ 0 },
	};
	const struct syntax syntax = {
		.operands = "FUNCTION [TRACE...]",
		.description = "Lists a function's longest calls, and says where each took longer "
			       "than the median\n"
			       "call. FUNCTION is a name, an alias or a glob.\n",
		.example = "  ctrace slowest handle\n",
		.options = options,
	};

	return reading_run(&syntax, argc, argv, find_slowest, &request);
}

const struct command command_slowest = { "explain a function's longest calls", run };
