/* The formats and their options come from converters/writers/formats/formats.c. */
#include "cli/command.h"
#include "cli/reading.h"
#include "common/base/quantity.h"

/* The key of a format's option is OPTION_LONG_ONLY plus its id. */
enum {
	OPTION_FORMAT = OPTION_LONG_ONLY + FORMAT_OPTION_COUNT
};

struct request {
	struct format_job job;
	const char *const *format_names;
	unsigned given; /* 1 << FORMAT_OPTION_... */
};

/* The formats of `export` that take all of `options`, as names to g_strfreev(). */
static char **formats_taking(unsigned options)
{
	g_autoptr(GStrvBuilder) names = g_strv_builder_new();

	for (const struct format *format = formats; format->name; format++)
		if (format->export_help && (format->options & options) == options)
			g_strv_builder_add(names, format->name);
	return g_strv_builder_end(names);
}

static int take_option(void *data, int key, const char *value, struct error *error)
{
	struct request *request = data;

	if (key != OPTION_FORMAT) {
		request->given |= 1U << (key - OPTION_LONG_ONLY);
		return format_options[key - OPTION_LONG_ONLY].parse(&request->job.settings, value,
								    error);
	}
	if (parse_choice(value, request->format_names, error) < 0)
		return -1;
	request->job.format = format_named(value);
	return 0;
}

static int export(struct reading *reading, struct request *request)
{
	unsigned unsuitable = request->given & ~request->job.format->options;

	/* Every format can keep all calls. */
	if (!request->job.settings.max_calls)
		unsuitable &= ~(1U << FORMAT_OPTION_MAX_CALLS);
	if (!unsuitable)
		return reading_write(reading, &request->job);

	int id = __builtin_ctz(unsuitable);
	const struct format_option *option = &format_options[id];
	g_auto(GStrv) names = formats_taking(1U << id);
	g_autofree char *list = g_strjoinv(" or ", names);

	return error_set(&reading->error, 0, "--%s needs --format=%s%s%s", option->name, list,
			 option->alternative ? "; " : "", option->alternative ?: "");
}

/* The help is interned, so that it lasts as long as the process. */
static struct option_spec spec_of(int key, const struct format_option *option)
{
	g_autofree char *help =
		g_strdup_printf("%s (default: %s)", option->help, option->default_value);

	return (struct option_spec){ option->name, key, option->argument, g_intern_string(help),
				     option->choices ? option->choices() : NULL };
}

static int run(int argc, char **argv)
{
	g_auto(GStrv) names = formats_taking(0);
	struct request request = { format_job_new(formats), (const char *const *)names };
	struct option_spec options[FORMAT_OPTION_COUNT + 2] = { spec_of(
		OPTION_FORMAT, &(struct format_option){ "format", "FORMAT", formats->name,
							.help = "what to write" }) };
	g_autoptr(GString) description =
		g_string_new("Converts traces for other tools. The formats are:\n");
	unsigned taken = 0;

	options[0].choices = request.format_names;
	for (char **name = names; *name; name++) {
		g_string_append_printf(description, "  %-12s %s\n", *name,
				       format_named(*name)->export_help);
		taken |= format_named(*name)->options;
	}
	for (int id = 0, count = 1; id < FORMAT_OPTION_COUNT; id++)
		if (taken & 1U << id)
			options[count++] = spec_of(OPTION_LONG_ONLY + id, &format_options[id]);

	const struct syntax syntax = {
		.operands = "[TRACE...]",
		.description = description->str,
		.example = "  ctrace export -o app.json.gz\n"
			   "  ctrace export --format=folded -o app.folded\n",
		.own = { options, take_option, &request },
	};
	struct reading reading;
	int status = reading_begin(&reading, &syntax, argc, argv);

	if (status != OPTIONS_PARSED)
		return status;
	return reading_end(&reading, export(&reading, &request));
}

const struct command command_export = { "write a timeline, or a profile for another tool", run };
