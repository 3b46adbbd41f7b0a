/*
 * A subcommand's options: one table serves getopt_long and --help. Bash completion reads --help. It
 * offers an option's choices, and knows the arguments FILE, DIR, COPY, COMMAND and "[a|b]".
 */
#ifndef CTRACE_OPTIONS_H
#define CTRACE_OPTIONS_H

#include <glib.h>
#include <stdbool.h>

#include "common/base/error.h"

enum {
	OPTION_LONG_ONLY = 256
}; /* the first key that is no letter */

struct option_spec {
	const char *name;           /* the long one; NULL ends a table */
	int key;                    /* its letter, or OPTION_LONG_ONLY and up */
	const char *argument;       /* "FILE"; "[SYM]" if it is optional; NULL if there is none */
	const char *help;           /* NULL keeps the option out of --help */
	const char *const *choices; /* its values, followed by NULL, for --help; or NULL */
};

struct option_group {
	const struct option_spec *options;
	/* `value` is NULL if there is none. Returns 0, or -1 for a bad value. */
	int (*take)(void *settings, int key, const char *value, struct error *error);
	void *settings;
};

struct syntax {
	const char *operands;    /* "[TRACE...]"; with "", operands are refused */
	const char *description; /* whole lines */
	const char *example;     /* whole lines, indented by two spaces */
	struct option_group own;
	bool stops_at_operand; /* what follows the first operand is not ours */
};

enum {
	OPTIONS_PARSED = -1
};

/*
 * Takes the command's own options and the `shared` ones, which may be NULL; the operands then start
 * at argv[optind]. Returns OPTIONS_PARSED, or the exit status after printing help or an error.
 */
int options_parse(const struct syntax *syntax, const struct option_group *shared, int argc,
		  char **argv);

/* Appends " --NAME=VALUE" for the option with that key, quoted as for a shell. */
void options_append(GString *line, const struct option_spec *options, int key, const char *value);

/* Prints "ctrace: MESSAGE" on standard error, safe for a terminal. Returns EXIT_USAGE. */
int command_fail(const struct error *error);

#endif
