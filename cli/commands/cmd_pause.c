#include "cli/command.h"
#include "cli/record/pausing.h"

static int run(int argc, char **argv)
{
	return pausing_run(true, argc, argv);
}

const struct command command_pause = { "switch a live recording off", run };
