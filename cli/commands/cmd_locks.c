#include "cli/reading.h"
#include "converters/writers/locks/lock_report.h"

struct locks_request {
	uint64_t top;
	uint64_t longest;
	int wants_json;
};

static int list_locks(struct reading *reading, void *data)
{
	const struct locks_request *request = data;

	if (reading->filter.hide_library || reading->filter.hide_system)
		return error_set(
			&reading->error, 0, "locks does not go with %s: a wait is a library call",
			reading->filter.hide_system ? "--hide-system" : "--no-library-calls");

	struct lock_profile *profile = lock_profile_new(request->longest);
	int result = reading_read(reading, &profile->consumer);

	lock_profile_finish(profile);
	if (!request->wants_json && !reading->run->shows_idle)
		lock_profile_gather_idle(profile);

	uint32_t top = MIN(request->top, profile->rows->len);
	g_autoptr(GPtrArray) waits = lock_profile_longest(profile, top);

	if (result == 0 && !profile->has_library_calls && !reading->run->filter_note)
		result = error_set(
			&reading->error, 0,
			"the trace has no library calls, so waits for locks went unseen; compile "
			"for x86-64, and neither compile nor record with no-library-calls");
	if (result == 0)
		result = reading_find_holders(reading, waits);
	if (result == 0 && request->wants_json)
		locks_write_json(reading->out, profile, top, reading->run);
	else if (result == 0)
		locks_write_text(reading->out, profile, top, reading->run,
				 output_wants_colour(reading->output));
	lock_profile_free(profile);
	return result;
}

static int run(int argc, char **argv)
{
	struct locks_request request = { .top = 15, .longest = 3 };
	const struct option_spec options[] = {
		{ "top", 0, "N", "list the first N locks (default: 15)", option_count, &request.top,
		  .least = 1, .most = 10000 },
		{ "longest", 0, "N", "explain each lock's N longest waits (default: 3)",
		  option_count, &request.longest, .least = 1, .most = 1000 },
		reading_format_option(&request.wants_json),
		{ 0 },
	};
	const struct syntax syntax = {
		.operands = "[TRACE...]",
		.description = "Ranks locks by the time that threads waited for them, and says who "
			       "held each\nduring its longest waits.\n",
		.example = "  ctrace locks\n",
		.options = options,
	};

	return reading_run(&syntax, argc, argv, list_locks, &request);
}

const struct command command_locks = { "rank locks by the time waited for them", run };
