#include "cli/command.h"
#include "cli/record/pausing.h"

static int run(int argc, char **argv)
{
	return pausing_run(false, argc, argv);
}

const struct command command_resume = { "switch a live recording on", run };
