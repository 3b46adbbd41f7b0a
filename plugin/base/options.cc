#include "plugin/base/options.h"

#include "common/format/glob.h"

plugin_options options;

/* One of the four pointers is set. */
static const struct argument {
	const char *name;
	glob_list *globs;
	unsigned *number;
	bool *flag;
	std::string *path = nullptr;
} arguments[] = {
	{ "include", &options.include, nullptr, nullptr },
	{ "exclude", &options.exclude, nullptr, nullptr },
	{ "include-file", &options.include_file, nullptr, nullptr },
	{ "exclude-file", &options.exclude_file, nullptr, nullptr },
	{ "annotated-only", nullptr, nullptr, &options.annotated_only },
	{ "min-size", nullptr, &options.min_size, nullptr },
	{ "before-inlining", nullptr, nullptr, &options.before_inlining },
	{ "unchecked-captions", nullptr, nullptr, &options.unchecked_captions },
	{ "annotations", nullptr, nullptr, nullptr, &options.annotations },
	{ "no-library-calls", nullptr, nullptr, &options.no_library_calls },
	{ "instructions", nullptr, nullptr, &options.instructions },
	{ "verbose", nullptr, nullptr, &options.verbose },
};

bool options_split_globs(const char *text, glob_list *globs)
{
	while (text) {
		glob_span glob = glob_next(&text);

		if (!glob.length)
			return false;
		globs->emplace_back(glob.start, glob.length);
	}
	return true;
}

static bool parse_number(const char *text, unsigned *number)
{
	char *end;
	unsigned long value = strtoul(text, &end, 10);

	*number = value;
	return ISDIGIT(*text) && !*end && value <= UINT_MAX;
}

static void apply(const argument &known, const char *value)
{
	if (known.flag && value)
		error_at(UNKNOWN_LOCATION, "ctrace: %qs takes no value", known.name);
	else if (known.flag)
		*known.flag = true;
	else if (known.globs && !(value && options_split_globs(value, known.globs)))
		error_at(UNKNOWN_LOCATION,
			 "ctrace: %qs needs patterns, none of them empty, as in %<%s=a*,b*%>",
			 known.name, known.name);
	else if (known.number && !(value && parse_number(value, known.number)))
		error_at(UNKNOWN_LOCATION, "ctrace: %qs needs a whole number, as in %<%s=10%>",
			 known.name, known.name);
	else if (known.path && !(value && *value))
		error_at(UNKNOWN_LOCATION, "ctrace: %qs needs a file, as in %<%s=FILE%>",
			 known.name, known.name);
	else if (known.path)
		*known.path = value;
}

/* Reads a value from the command line. GCC's copy loses its last character for each `=` in it. */
static const char *whole_value(const plugin_name_args &plugin, int index)
{
	std::string prefix = std::string(plugin.base_name) + "-";
	int seen = 0;

	for (unsigned i = 0; plugin.argv[index].value && i < save_decoded_options_count; i++) {
		const cl_decoded_option &option = save_decoded_options[i];

		if (option.opt_index == OPT_fplugin_arg_ &&
		    strncmp(option.arg, prefix.c_str(), prefix.size()) == 0 && seen++ == index)
			return strchr(option.arg, '=') + 1;
	}
	return nullptr;
}

static void parse(const char *key, const char *value)
{
	std::string names;

	for (const argument &known : arguments) {
		if (strcmp(known.name, key) == 0)
			return apply(known, value);
		names += names.empty() ? "" : ", ";
		names += known.name;
	}
	error_at(UNKNOWN_LOCATION, "ctrace: unknown argument %qs; the arguments are %s", key,
		 names.c_str());
}

void options_parse(const plugin_name_args *plugin)
{
	for (int i = 0; i < plugin->argc; i++)
		parse(plugin->argv[i].key, whole_value(*plugin, i));
}

bool names_match(const glob_list &globs, const glob_function &names)
{
	return std::any_of(globs.begin(), globs.end(), [&](const std::string &glob) {
		return glob_matches_function(glob.c_str(), &names);
	});
}

const char *compiler_option(opt_code option)
{
	for (unsigned i = save_decoded_options_count; i--;) {
		const cl_decoded_option &given = save_decoded_options[i];

		if (given.opt_index == static_cast<size_t>(option))
			return !given.value ? nullptr : given.arg ? given.arg : "";
	}
	return nullptr;
}
