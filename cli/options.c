#include "cli/options.h"

#include <getopt.h>
#include <stdio.h>

#include "cli/command.h"
#include "common/base/command_line.h"
#include "common/base/quantity.h"
#include "common/base/suggest.h"
#include "common/base/text.h"

enum {
	HELP_COLUMN = 30,
	HELP_WIDTH = 80,
	FIRST_LONG_CODE = 1 << 16
};

static const struct option_spec help_options[] = { { "help", 'h', NULL, "show this help" }, { 0 } };

int option_flag(const struct option_spec *option, const char *value, struct error *error)
{
	(void)value, (void)error;
	*(bool *)option->target = true;
	return 0;
}

int option_text(const struct option_spec *option, const char *value, struct error *error)
{
	(void)error;
	*(const char **)option->target = value;
	return 0;
}

int option_choice(const struct option_spec *option, const char *value, struct error *error)
{
	int choice = parse_choice(value, option->choices, error);

	*(int *)option->target = choice;
	return MIN(choice, 0);
}

int option_count(const struct option_spec *option, const char *value, struct error *error)
{
	return parse_count(value, option->least, option->most, option->target, error);
}

int command_fail(const struct error *error)
{
	text_write_line(stderr, "ctrace: ", error->message);
	return EXIT_USAGE;
}

static int argument_need(const struct option_spec *spec)
{
	if (!spec->argument)
		return no_argument;
	return spec->argument[0] == '[' ? optional_argument : required_argument;
}

static void print_option(const struct option_spec *spec)
{
	int width = spec->letter ? printf("  -%c, --%s", spec->letter, spec->name)
				 : printf("      --%s", spec->name);

	if (argument_need(spec) == optional_argument)
		width += printf("[=%s", spec->argument + 1);
	else if (spec->argument)
		width += printf("=%s", spec->argument);
	if (width > HELP_COLUMN - 2) {
		putchar('\n');
		width = 0;
	}
	printf("%*s", HELP_COLUMN - width, "");
	text_write_wrapped(stdout, spec->help, HELP_COLUMN, HELP_WIDTH);
	if (spec->choices) {
		g_autofree char *list = g_strjoinv(", ", (char **)spec->choices);
		g_autofree char *text = g_strconcat("one of: ", list, NULL);

		printf("%*s", HELP_COLUMN, "");
		text_write_wrapped(stdout, text, HELP_COLUMN, HELP_WIDTH);
	}
}

static int print_help(const struct syntax *syntax, const char *command, const GPtrArray *options,
		      guint shown)
{
	printf("Usage: ctrace %s [OPTIONS]%s%s\n\n%s\nOptions:\n", command,
	       *syntax->operands ? " " : "", syntax->operands, syntax->description);
	for (guint i = 0; i < shown; i++)
		print_option(options->pdata[i]);
	printf("\nExample:\n%s", syntax->example);
	return 0;
}

/* `code` is what getopt_long() gave: a letter, or the position of a long option. */
static const struct option_spec *find_option(const GPtrArray *options, int code)
{
	for (guint i = 0; code && i < options->len; i++) {
		const struct option_spec *spec = options->pdata[i];

		if (code == FIRST_LONG_CODE + (int)i || code == spec->letter)
			return spec;
	}
	return NULL;
}

static int explain_unknown(const GPtrArray *options, guint shown, char **argv, struct error *error)
{
	const char *command = argv[0], *word = argv[optind - 1];
	g_autofree char *name =
		optopt ? g_strdup_printf("-%c", optopt) : g_strndup(word, strcspn(word, "="));
	struct suggestion suggestion = { .typed = name + strspn(name, "-") };
	g_autoptr(GString) completions = g_string_new("");

	for (guint i = 0; !optopt && i < options->len; i++) {
		const struct option_spec *spec = options->pdata[i];

		if (i < shown)
			suggestion_offer(&suggestion, spec->name);
		if (g_str_has_prefix(spec->name, suggestion.typed))
			g_string_append_printf(completions, "%s--%s",
					       completions->len ? " or " : "", spec->name);
	}
	if (completions->len)
		return error_set(error, 0, "'%s' could mean %s", name, completions->str);
	if (suggestion.best)
		return error_set(error, 0, "%s has no option '%s'; did you mean '--%s'?", command,
				 name, suggestion.best);
	return error_set(error, 0, "%s has no option '%s'; 'ctrace %s --help' lists them", command,
			 name, command);
}

static void echo_option(const struct option_spec *spec, char *value)
{
	g_string_append_printf(spec->echo, "%s--%s", spec->echo->len ? " " : "", spec->name);
	if (value) {
		size_t room = strlen(value) * sizeof "'\\''" + sizeof "'...'" * 2;
		g_autofree char *quoted = g_malloc(room);

		command_line_quote(quoted, room, 1, &value);
		g_string_append_printf(spec->echo, "=%s", quoted);
	}
}

static int take_option(const struct option_spec *spec, bool is_letter, int code,
		       struct error *error)
{
	g_autofree char *name = is_letter ? g_strdup_printf("-%c", spec->letter)
					  : g_strconcat("--", spec->name, NULL);
	struct error cause;

	if (code == ':')
		return error_set(error, 0, "%s needs a value: %s", name, spec->argument);
	if (code == '?')
		return error_set(error, 0, "%s takes no value", name);
	if (spec->echo)
		echo_option(spec, optarg);
	if (spec->take && spec->take(spec, optarg, &cause) < 0)
		return error_set(error, 0, "%s: %s", name, cause.message);
	return 0;
}

/* Returns how many options are listed now. */
static guint add_table(GPtrArray *options, const struct option_spec *table)
{
	for (; table && table->name; table++)
		g_ptr_array_add(options, (void *)table);
	return options->len;
}

int options_parse(const struct syntax *syntax, const struct option_spec *shared, int argc,
		  char **argv)
{
	g_autoptr(GPtrArray) options = g_ptr_array_new();
	g_autoptr(GString) letters = g_string_new(syntax->stops_at_operand ? "+:" : ":");
	g_autoptr(GArray) names = g_array_new(TRUE, FALSE, sizeof(struct option));
	struct error error;

	add_table(options, syntax->options);
	add_table(options, shared);

	guint shown = add_table(options, help_options);

	add_table(options, syntax->hidden_options);
	for (guint i = 0; i < options->len; i++) {
		const struct option_spec *spec = options->pdata[i];
		int need = argument_need(spec);

		g_array_append_val(
			names, ((struct option){ spec->name, need, NULL, FIRST_LONG_CODE + i }));
		if (spec->letter)
			g_string_append_printf(letters, "%c%.*s", spec->letter, need, "::");
	}
	optind = 0;
	for (int code; (code = getopt_long(argc, argv, letters->str, (struct option *)names->data,
					   NULL)) != -1;) {
		int meant = code == '?' || code == ':' ? optopt : code;
		const struct option_spec *spec = find_option(options, meant);

		if (spec == help_options && meant == code)
			return print_help(syntax, argv[0], options, shown);
		if (spec ? take_option(spec, meant < FIRST_LONG_CODE, code, &error)
			 : explain_unknown(options, shown, argv, &error))
			return command_fail(&error);
	}
	if (optind < argc && !*syntax->operands) {
		error_set(&error, 0, "%s takes no operand, but got '%s'", argv[0], argv[optind]);
		return command_fail(&error);
	}
	return OPTIONS_PARSED;
}
