/*
 * A subcommand's options: one table serves getopt_long and --help. Bash completion reads --help. It
 * offers an option's choices, and knows the arguments FILE, DIR, COPY, COMMAND and "[a|b]".
 */
#ifndef CTRACE_OPTIONS_H
#define CTRACE_OPTIONS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "common/base/error.h"

struct option_spec {
	const char *name;     /* the long one; NULL ends a table */
	char letter;          /* or 0 */
	const char *argument; /* "FILE"; "[SYM]" if it is optional; NULL if there is none */
	const char *help;
	/* Stores `value` in `target`, or returns -1 for a bad value. NULL if `echo` is enough. */
	int (*take)(const struct option_spec *option, const char *value, struct error *error);
	void *target;
	const char *const *choices; /* all its values, followed by NULL; or NULL */
	uint64_t least, most;       /* for option_count() */
	GString *echo; /* unless NULL, gets " --NAME=VALUE" appended, quoted as for a shell */
};

/* Common kinds of `take`. Their targets are a bool, a string, an enum or int, and a uint64_t. */
int option_flag(const struct option_spec *option, const char *value, struct error *error);
int option_text(const struct option_spec *option, const char *value, struct error *error);
int option_choice(const struct option_spec *option, const char *value, struct error *error);
int option_count(const struct option_spec *option, const char *value, struct error *error);

struct syntax {
	const char *operands;                     /* "[TRACE...]"; with "", operands are refused */
	const char *description;                  /* lines, each ending in a newline */
	const char *example;                      /* likewise, and indented by two spaces */
	const struct option_spec *options;        /* or NULL */
	const struct option_spec *hidden_options; /* left out of --help; or NULL */
	bool stops_at_operand; /* the words after the first operand are another program's */
};

enum {
	OPTIONS_PARSED = -1
};

/*
 * Parses the command's own options and the `shared` ones, which may be NULL; the operands then
 * start at argv[optind]. Returns OPTIONS_PARSED, or the exit status after printing help or an
 * error.
 */
int options_parse(const struct syntax *syntax, const struct option_spec *shared, int argc,
		  char **argv);

/* Prints "ctrace: MESSAGE" on standard error, safe for a terminal. Returns EXIT_USAGE. */
int command_fail(const struct error *error);

#endif
