/* Hands the command line to a subcommand. */
#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "command_list.h"
#include "common/base/suggest.h"

#define COMMAND(name) extern const struct command command_##name;
EACH_COMMAND
#undef COMMAND

#define COMMAND(name) { #name, &command_##name },
static const struct named_command {
	const char *name;
	const struct command *command;
} commands[] = { EACH_COMMAND{ NULL, NULL } };

static void print_help(FILE *out)
{
	fputs("Usage: ctrace COMMAND [OPTIONS]\n\nCommands:\n", out);
	for (const struct named_command *each = commands; each->name; each++)
		fprintf(out, "  %-9s %s\n", each->name, each->command->summary);
	fputs("\nExample:\n"
	      "  gcc -O2 -fplugin=ctrace.so app.c -o app\n"
	      "  ctrace record ./app\n"
	      "  ctrace report\n\n"
	      "`ctrace COMMAND --help` lists a command's options, and `man ctrace` says more.\n",
	      out);
}

static int run(int argc, char **argv)
{
	struct suggestion suggestion = { .typed = argv[0] };

	for (const struct named_command *each = commands; each->name; each++) {
		if (strcmp(each->name, argv[0]) == 0)
			return each->command->run(argc, argv);
		suggestion_offer(&suggestion, each->name);
	}
	if (suggestion.best)
		fprintf(stderr, "ctrace: no command '%s'; did you mean '%s'?\n", argv[0],
			suggestion.best);
	else
		fprintf(stderr, "ctrace: no command '%s'; 'ctrace --help' lists them\n", argv[0]);
	return EXIT_USAGE;
}

int main(int argc, char **argv)
{
	if (argc < 2) {
		print_help(stderr);
		return EXIT_USAGE;
	}
	if (strcmp(argv[1], "help") == 0 && argc > 2)
		return run(2, (char *[]){ argv[2], "--help", NULL });
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
		print_help(stdout);
		return 0;
	}
	if (strcmp(argv[1], "--version") == 0) {
		puts("ctrace " CTRACE_VERSION);
		return 0;
	}
	return run(argc - 1, argv + 1);
}
