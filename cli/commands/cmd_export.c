/* The formats and their options come from converters/writers/formats/formats.c. */
#include "cli/reading.h"

struct export_request {
	struct format_job job;
	char **names;   /* the choices of --format */
	int chosen;     /* or -1 */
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

static int take_format_option(const struct option_spec *option, const char *value,
			      struct error *error)
{
	struct export_request *request = option->target;
	int id = 0;

	while (format_options[id].name != option->name)
		id++;
	request->given |= 1U << id;
	return format_options[id].parse(&request->job.settings, value, error);
}

static int refuse_option(int id, struct error *error)
{
	const struct format_option *option = &format_options[id];
	g_auto(GStrv) names = formats_taking(1U << id);
	g_autofree char *list = g_strjoinv(" or ", names);

	return error_set(error, 0, "--%s needs --format=%s%s%s", option->name, list,
			 option->alternative ? "; " : "", option->alternative ?: "");
}

static int export(struct reading *reading, void *data)
{
	struct export_request *request = data;

	request->job.format = request->chosen < 0 ? format_for_path(reading->output_path)
						  : format_named(request->names[request->chosen]);

	unsigned unsuitable = request->given & ~request->job.format->options;

	/* Every format can keep all calls. */
	if (!request->job.settings.max_calls)
		unsuitable &= ~(1U << FORMAT_OPTION_MAX_CALLS);
	if (unsuitable)
		return refuse_option(__builtin_ctz(unsuitable), &reading->error);
	if (format_prepare_output(request->job.format, reading->output, &reading->error) < 0)
		return -1;
	return reading_write(reading, &request->job);
}

/* The help is interned, so that it lasts as long as the process. */
static struct option_spec spec_of(const struct format_option *option,
				  struct export_request *request)
{
	g_autofree char *help =
		g_strdup_printf("%s (default: %s)", option->help, option->default_value);

	return (struct option_spec){ option->name,
				     0,
				     option->argument,
				     g_intern_string(help),
				     take_format_option,
				     request,
				     option->choices ? option->choices() : NULL };
}

static void describe(GString *description, const struct format *format)
{
	g_autofree char *globs = g_strjoinv(" or ", (char **)format->file_names);

	g_string_append_printf(description, "  %-12s %s\n", format->name, format->export_help);
	if (*globs)
		g_string_append_printf(description, "  %-12s (chosen by -o %s)\n", "", globs);
}

static int run(int argc, char **argv)
{
	g_auto(GStrv) names = formats_taking(0);
	struct export_request request = { format_job_new(formats), names, .chosen = -1 };
	struct option_spec options[FORMAT_OPTION_COUNT + 2] = {
		{ "format", 0, "FORMAT",
		  "what to write (default: by the name after -o, or else the first)", option_choice,
		  &request.chosen, (const char *const *)names }
	};
	g_autoptr(GString) description =
		g_string_new("Converts traces for other tools. The formats are:\n");
	unsigned taken = 0;

	for (char **name = names; *name; name++) {
		describe(description, format_named(*name));
		taken |= format_named(*name)->options;
	}
	for (int id = 0, count = 1; id < FORMAT_OPTION_COUNT; id++)
		if (taken & 1U << id)
			options[count++] = spec_of(&format_options[id], &request);

	const struct syntax syntax = {
		.operands = "[TRACE...]",
		.description = description->str,
		.example = "  ctrace export -o app.json.gz\n"
			   "  ctrace export -o app.pftrace\n"
			   "  ctrace export -o app.pb.gz\n"
			   "  ctrace export --format=folded -o app.folded\n",
		.options = options,
	};

	return reading_run(&syntax, argc, argv, export, &request);
}

const struct command command_export = { "write a timeline, or a profile for another tool", run };
