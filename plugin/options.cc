#include "plugin/options.h"

#include "converters/core/glob.h"

plugin_options options;

namespace
{

/* One of the three pointers is set. */
const struct argument {
	const char *name;
	glob_list *globs;
	unsigned *number;
	bool *flag;
} arguments[] = {
	{ "include", &options.include, nullptr, nullptr },
	{ "exclude", &options.exclude, nullptr, nullptr },
	{ "include-file", &options.include_file, nullptr, nullptr },
	{ "exclude-file", &options.exclude_file, nullptr, nullptr },
	{ "annotated-only", nullptr, nullptr, &options.annotated_only },
	{ "min-size", nullptr, &options.min_size, nullptr },
	{ "before-inlining", nullptr, nullptr, &options.before_inlining },
	{ "unchecked-captions", nullptr, nullptr, &options.unchecked_captions },
	{ "instructions", nullptr, nullptr, &options.instructions },
	{ "verbose", nullptr, nullptr, &options.verbose },
};

/* Returns false if a glob is empty. */
bool split_globs(const char *text, glob_list *globs)
{
	while (text) {
		glob_span glob = glob_next(&text);

		if (!glob.length)
			return false;
		globs->emplace_back(glob.start, glob.length);
	}
	return true;
}

bool parse_number(const char *text, unsigned *number)
{
	char *end;
	unsigned long value = strtoul(text, &end, 10);

	*number = value;
	return ISDIGIT(*text) && !*end && value <= UINT_MAX;
}

void apply(const argument &known, const char *value)
{
	if (known.flag && value)
		error_at(UNKNOWN_LOCATION, "ctrace: %qs takes no value", known.name);
	else if (known.flag)
		*known.flag = true;
	else if (known.globs && !(value && split_globs(value, known.globs)))
		error_at(UNKNOWN_LOCATION,
			 "ctrace: %qs needs patterns, none of them empty, as in %<%s=a*,b*%>",
			 known.name, known.name);
	else if (known.number && !(value && parse_number(value, known.number)))
		error_at(UNKNOWN_LOCATION, "ctrace: %qs needs a whole number, as in %<%s=10%>",
			 known.name, known.name);
}

void parse(const plugin_argument &given)
{
	std::string names;

	for (const argument &known : arguments) {
		if (strcmp(known.name, given.key) == 0)
			return apply(known, given.value);
		names += names.empty() ? "" : ", ";
		names += known.name;
	}
	error_at(UNKNOWN_LOCATION, "ctrace: unknown argument %qs; the arguments are %s", given.key,
		 names.c_str());
}

} // namespace

void options_parse(const plugin_name_args *plugin)
{
	for (int i = 0; i < plugin->argc; i++)
		parse(plugin->argv[i]);
}
