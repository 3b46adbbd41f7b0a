/* ctrace flags */
#include <getopt.h>
#include <glib.h>
#include <stdio.h>

#include "cli/command.h"
#include "cli/installation.h"
#include "cli/options.h"

static int run(int argc, char **argv)
{
	static const struct option_spec none[] = { { 0 } };
	const struct syntax syntax = {
		.operands = "",
		.description = "Prints what to give the compiler so that it inserts probes.\n",
		.example = "  gcc -O2 $(ctrace flags) app.c -o app\n",
		.own = { .options = none },
	};
	int status = options_parse(&syntax, NULL, argc, argv);
	struct error error;

	if (status != OPTIONS_PARSED)
		return status;
	if (optind < argc) {
		error_set(&error, 0, "flags takes no operand, but got '%s'", argv[optind]);
		return command_fail(&error);
	}

	g_autofree char *folder = installation_library_folder();

	g_autofree char *headers = installation_header_folder();

	printf("-fplugin=%s/ctrace.so -I%s -L%s\n", folder, headers, folder);
	return 0;
}

const struct command command_flags = { "print what to give the compiler", run };
