/* ctrace flags */
#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "cli/installation.h"
#include "cli/options.h"

/*
 * A plain $(...) passes quotes on literally, so a path is quoted only if it would break unquoted.
 */
static char *quote_if_needed(const char *path)
{
	if (!strpbrk(path, " \t\n'\"\\$`;&|<>()*?["))
		return g_strdup(path);
	return g_shell_quote(path);
}

static int run(int argc, char **argv)
{
	bool libs = false;
	const struct option_spec options[] = {
		{ "libs", 0, NULL, "print the flags that link the C API instead", option_flag,
		  &libs },
		{ 0 },
	};
	const struct syntax syntax = {
		.operands = "",
		.description = "Prints what to give the compiler so that it inserts probes.\n",
		.example = "  gcc -O2 $(ctrace flags) app.c -o app\n"
			   "  gcc -O2 $(ctrace flags) api.c -o api $(ctrace flags --libs)\n",
		.options = options,
	};
	int status = options_parse(&syntax, NULL, argc, argv);

	if (status != OPTIONS_PARSED)
		return status;

	g_autofree char *library_folder = installation_library_folder();
	g_autofree char *header_folder = installation_header_folder();
	g_autofree char *libraries = quote_if_needed(library_folder);
	g_autofree char *headers = quote_if_needed(header_folder);

	if (strcmp(libraries, library_folder) != 0)
		fputs("ctrace: the paths are quoted, so a shell must read them: use eval or make "
		      "CC=...\n",
		      stderr);
	if (libs)
		printf("-L%s -Xlinker -rpath=%s -lctrace\n", libraries, libraries);
	else
		printf("-fplugin=%s/" PLUGIN_FILE " -I%s -L%s\n", libraries, headers, libraries);
	return 0;
}

const struct command command_flags = { "print what to give the compiler", run };
