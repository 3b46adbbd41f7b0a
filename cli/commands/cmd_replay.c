#include "cli/call_writing.h"
#include "cli/colour.h"
#include "cli/command.h"

static const struct syntax syntax = {
	.operands = "[TRACE...]",
	.description =
		"Prints every call in order, thread by thread: its wall-clock duration, name,\n"
		"\"caption\", {groups} and the place it was called from. A * marks a highlight.\n",
	.example = "  ctrace replay --inside handle --min-duration 1ms\n",
};

static int run(int argc, char **argv)
{
	struct reading reading;
	int status = reading_begin(&reading, &syntax, argc, argv);

	if (status != OPTIONS_PARSED)
		return status;
	return reading_end(
		&reading,
		write_calls(&reading, replay_new(reading.out, wants_colour(reading.output))));
}

const struct command command_replay = { "print the call tree in order", run };
