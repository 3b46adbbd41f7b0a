#include "cli/reading.h"
#include "converters/writers/info/info.h"

static int write_info(struct reading *reading, G_GNUC_UNUSED void *request)
{
	struct consumer *info = info_new();
	int result = reading_read(reading, info);

	if (result == 0)
		info_write(reading->out, info, reading->run);
	info_free(info);
	return result;
}

static int run(int argc, char **argv)
{
	static const struct syntax syntax = {
		.operands = "[TRACE...]",
		.description =
			"Describes a trace: its size, losses, processes and threads, and the calls "
			"that\n"
			"each thread left unfinished. Filters apply only to the list of threads.\n",
		.example = "  ctrace info ctrace.data.old\n",
	};

	return reading_run(&syntax, argc, argv, write_info, NULL);
}

const struct command command_info = { "describe a trace: command line, threads, size, losses",
				      run };
