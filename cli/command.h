/* A subcommand. The file cmd_NAME.c defines command_NAME, and the build lists it. */
#ifndef CTRACE_COMMAND_H
#define CTRACE_COMMAND_H

enum {
	EXIT_USAGE = 2
};

#define DEFAULT_TRACE "ctrace.data"

struct command {
	const char *summary;
	int (*run)(int argc, char **argv); /* argv[0] is its name; returns the exit status */
};

#endif
