#include "cli/options.h"

#include <getopt.h>
#include <glib.h>
#include <stdio.h>

#include "cli/command.h"
#include "common/base/command_line.h"
#include "common/base/suggest.h"
#include "common/base/text.h"

enum {
	HELP_COLUMN = 30,
	HELP_WIDTH = 80,
	FIRST_LONG_CODE = 1 << 16
};

/* An option, with the group that takes it. */
struct listed {
	const struct option_spec *spec;
	const struct option_group *group;
};

static const struct option_spec help_option = { "help", 'h', NULL, "show this help" };

int command_fail(const struct error *error)
{
	fputs("ctrace: ", stderr);
	text_write(stderr, error->message, TEXT_TERMINAL);
	fputc('\n', stderr);
	return EXIT_USAGE;
}

static int argument_need(const struct option_spec *spec)
{
	if (!spec->argument)
		return no_argument;
	return spec->argument[0] == '[' ? optional_argument : required_argument;
}

/* Prints the text from HELP_COLUMN on, in a line that is already `width` columns long. */
static void print_wrapped(int width, const char *text)
{
	g_auto(GStrv) words = g_strsplit_set(text, " \n", 0);

	for (char **word = words; *word; word++) {
		if (word > words && width + 1 + strlen(*word) > HELP_WIDTH) {
			putchar('\n');
			width = 0;
		}
		width += printf("%*s%s", MAX(HELP_COLUMN - width, 1), "", *word);
	}
	putchar('\n');
}

static void print_option(const struct option_spec *spec)
{
	int width = spec->key < OPTION_LONG_ONLY ? printf("  -%c, --%s", spec->key, spec->name)
						 : printf("      --%s", spec->name);

	if (argument_need(spec) == optional_argument)
		width += printf("[=%s", spec->argument + 1);
	else if (spec->argument)
		width += printf("=%s", spec->argument);
	if (width > HELP_COLUMN - 2) {
		putchar('\n');
		width = 0;
	}
	print_wrapped(width, spec->help);
	if (spec->choices) {
		g_autofree char *list = g_strjoinv(", ", (char **)spec->choices);
		g_autofree char *text = g_strconcat("one of: ", list, NULL);

		print_wrapped(0, text);
	}
}

static int print_help(const struct syntax *syntax, const char *command, const GArray *listed)
{
	printf("Usage: ctrace %s [OPTIONS]%s%s\n\n%s\nOptions:\n", command,
	       *syntax->operands ? " " : "", syntax->operands, syntax->description);
	for (guint i = 0; i < listed->len; i++)
		if (g_array_index(listed, struct listed, i).spec->help)
			print_option(g_array_index(listed, struct listed, i).spec);
	printf("\nExample:\n%s", syntax->example);
	return 0;
}

/* `code` is what getopt_long() gave: a letter, or the position of a long option. */
static const struct listed *find_option(const GArray *listed, int code)
{
	for (guint i = 0; i < listed->len; i++) {
		const struct listed *each = &g_array_index(listed, struct listed, i);

		if (code == FIRST_LONG_CODE + (int)i ||
		    (code < OPTION_LONG_ONLY && code == each->spec->key))
			return each;
	}
	return NULL;
}

static void explain_unknown(const GArray *listed, const char *command, const char *word,
			    struct error *error)
{
	g_autofree char *name =
		optopt ? g_strdup_printf("-%c", optopt) : g_strndup(word, strcspn(word, "="));
	struct suggestion suggestion = { .typed = name + strspn(name, "-") };
	g_autoptr(GString) begun = g_string_new("");

	for (guint i = 0; !optopt && i < listed->len; i++) {
		const struct option_spec *spec = g_array_index(listed, struct listed, i).spec;

		if (spec->help)
			suggestion_offer(&suggestion, spec->name);
		if (spec->name && g_str_has_prefix(spec->name, suggestion.typed))
			g_string_append_printf(begun, "%s--%s", begun->len ? " or " : "",
					       spec->name);
	}
	if (begun->len)
		error_set(error, 0, "'%s' could mean %s", name, begun->str);
	else if (suggestion.best)
		error_set(error, 0, "%s has no option '%s'; did you mean '--%s'?", command, name,
			  suggestion.best);
	else
		error_set(error, 0, "%s has no option '%s'; 'ctrace %s --help' lists them", command,
			  name, command);
}

static int take_option(const GArray *listed, int code, char **argv, struct error *error)
{
	bool refused = code == '?' || code == ':';
	const struct listed *option = find_option(listed, refused ? optopt : code);
	struct error cause;

	if (!option) {
		explain_unknown(listed, argv[0], argv[optind - 1], error);
		return -1;
	}

	const struct option_spec *spec = option->spec;
	g_autofree char *name = (refused ? optopt : code) < OPTION_LONG_ONLY
					? g_strdup_printf("-%c", spec->key)
					: g_strconcat("--", spec->name, NULL);

	if (code == ':')
		return error_set(error, 0, "%s needs a value: %s", name, spec->argument);
	if (code == '?')
		return error_set(error, 0, "%s takes no value", name);
	if (option->group->take(option->group->settings, spec->key, optarg, &cause) < 0)
		return error_set(error, 0, "%s: %s", name, cause.message);
	return 0;
}

static void list_group(GArray *listed, const struct option_group *group)
{
	for (const struct option_spec *spec = group ? group->options : NULL; spec && spec->name;
	     spec++)
		g_array_append_val(listed, ((struct listed){ spec, group }));
}

int options_parse(const struct syntax *syntax, const struct option_group *shared, int argc,
		  char **argv)
{
	g_autoptr(GArray) listed = g_array_new(FALSE, FALSE, sizeof(struct listed));
	g_autoptr(GString) letters = g_string_new(syntax->stops_at_operand ? "+:" : ":");

	list_group(listed, &syntax->own);
	list_group(listed, shared);
	g_array_append_val(listed, ((struct listed){ &help_option, NULL }));

	g_autoptr(GArray) names = g_array_new(TRUE, FALSE, sizeof(struct option));

	for (guint i = 0; i < listed->len; i++) {
		const struct option_spec *spec = g_array_index(listed, struct listed, i).spec;
		int need = argument_need(spec);

		g_array_append_val(
			names, ((struct option){ spec->name, need, NULL, FIRST_LONG_CODE + i }));
		if (spec->key < OPTION_LONG_ONLY)
			g_string_append_printf(letters, "%c%.*s", spec->key, need, "::");
	}
	optind = 0;
	for (int code; (code = getopt_long(argc, argv, letters->str, (struct option *)names->data,
					   NULL)) != -1;) {
		const struct listed *option = find_option(listed, code);
		struct error error;

		if (option && option->spec == &help_option)
			return print_help(syntax, argv[0], listed);
		if (take_option(listed, code, argv, &error) < 0)
			return command_fail(&error);
	}
	if (optind < argc && !*syntax->operands) {
		struct error error;

		error_set(&error, 0, "%s takes no operand, but got '%s'", argv[0], argv[optind]);
		return command_fail(&error);
	}
	return OPTIONS_PARSED;
}

void options_append(GString *line, const struct option_spec *options, int key, const char *value)
{
	while (options->key != key)
		options++;
	g_string_append_printf(line, "%s--%s", line->len ? " " : "", options->name);
	if (value) {
		size_t room = strlen(value) * sizeof "'\\''" + sizeof "'...'" * 2;
		g_autofree char *quoted = g_malloc(room);

		command_line_quote(quoted, room, 1, (char *[]){ (char *)value });
		g_string_append_printf(line, "=%s", quoted);
	}
}
