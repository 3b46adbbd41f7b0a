#include "cli/command.h"
#include "cli/reading.h"

static const struct syntax syntax = {
	.operands = "[TRACE...]",
	.description =
		"Prints every call in order, thread by thread: its wall-clock duration, name,\n"
		"\"caption\", {groups} and the place it was called from. A * marks a highlight.\n",
	.example = "  ctrace replay --inside handle --min-duration 1ms\n",
};

static int run(int argc, char **argv)
{
	struct format_job job = format_job_new(format_named("replay"));
	struct reading reading;
	int status = reading_begin(&reading, &syntax, argc, argv);

	if (status != OPTIONS_PARSED)
		return status;
	job.settings.colour = output_wants_colour(reading.output);
	return reading_end(&reading, reading_write(&reading, &job));
}

const struct command command_replay = { "print the call tree in order", run };
