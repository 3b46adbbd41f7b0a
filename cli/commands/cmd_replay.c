#include "cli/reading.h"

static const struct syntax syntax = {
	.operands = "[TRACE...]",
	.description =
		"Prints each timed call in order, thread by thread: its wall-clock duration,\n"
		"name, \"caption\", {groups} and where it was called. A * marks a highlight.\n"
		"A duration with > is of the part of a counted call that was seen. [resumed] and\n"
		"[suspended] mark calls that --range, a pause or a fiber switch has cut.\n",
	.example = "  ctrace replay --inside handle --min-duration 1ms\n",
};

static int replay(struct reading *reading, G_GNUC_UNUSED void *request)
{
	struct format_job job = format_job_new(format_named("replay"));

	job.settings.colour = output_wants_colour(reading->output);
	return reading_write(reading, &job);
}

static int run(int argc, char **argv)
{
	return reading_run(&syntax, argc, argv, replay, NULL);
}

const struct command command_replay = { "print the call tree in order", run };
