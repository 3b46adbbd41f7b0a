#include "plugin/annotations/annotation_file.h"

#include "plugin/base/files.h"
#include "plugin/base/options.h"
#include "plugin/base/pass.h"

extern "C" {
#include "plugin/annotations/line_parser.h"
}

#include <cpplib.h>

/* Only the C and C++ front ends have a preprocessor. GCC installs no header for mkdeps. */
extern cpp_reader *parse_in __attribute__((weak));
extern mkdeps *cpp_get_deps(cpp_reader *) __attribute__((weak));
extern void deps_add_dep(mkdeps *list, const char *path) __attribute__((weak));

struct rule {
	glob_list globs;
	std::vector<annotation> tags;
};

static std::string contents;
static std::vector<rule> rules;

static location_t location_in_file(int line, size_t offset)
{
	return source_location_at(options.annotations.c_str(), line, offset + 1, false);
}

static bool read_tag(const annotation_line &line, const tag &found, int number, rule *into)
{
	std::string name(line.tags.text + found.start, found.name_end - found.start);
	location_t location = location_in_file(number, found.start);
	auto is_rival = [&](const annotation &other) {
		return other.kind == found.kind && found.kind != TAG_GROUP;
	};

	if (found.kind == TAG_UNKNOWN) {
		error_at(location, "%s", unknown_tag_message(found, name).c_str());
	} else if (found.problem) {
		report_malformed_tag(found, name, location,
				     location_in_file(number, found.problem_at));
	} else if (std::any_of(into->tags.begin(), into->tags.end(), is_rival)) {
		error_at(location, "%qs is on this line twice", name.c_str());
	} else {
		into->tags.push_back({ found.kind, found.text, location });
		return true;
	}
	return false;
}

/* Returns false after reporting a mistake. */
static bool read_line(const std::string &text, int number)
{
	annotation_line line = line_parse(text.c_str(), text.size());
	std::string globs = text.substr(line.globs_start, line.globs_end - line.globs_start);
	rule added;

	if (!globs.empty() && !options_split_globs(globs.c_str(), &added.globs)) {
		error_at(location_in_file(number, line.globs_start),
			 "expected a function%'s name on each side of a comma");
		return false;
	}
	for (tag found; line_next_tag(&line, &found);)
		if (!read_tag(line, found, number, &added))
			return false;
	if (line.problem)
		error_at(location_in_file(number, line.tags.at), "%s", line.problem);
	else if (!added.tags.empty())
		rules.push_back(added);
	return !line.problem;
}

/* GCC can give locations in this file only once it has parsed the source. */
static void read_rules(void *, void *)
{
	std::string text = std::exchange(contents, "");
	/* Otherwise GCC would start each message with "In function ...". */
	tree being_compiled = std::exchange(current_function_decl, NULL_TREE);
	int number = 1;

	/* A file of the wrong kind would have a mistake in every line, so the first is the last. */
	for (size_t start = 0, end; start < text.size(); number++) {
		end = std::min(text.find_first_of("\r\n", start), text.size());
		if (!read_line(text.substr(start, end - start), number))
			break;
		start = end + source_line_break(text.data(), text.size(), end);
	}
	current_function_decl = being_compiled;
}

std::vector<annotation> annotation_file_tags(const glob_function &function)
{
	std::vector<annotation> tags;

	read_rules(nullptr, nullptr);
	for (const rule &each : rules)
		if (names_match(each.globs, function))
			tags.insert(tags.end(), each.tags.begin(), each.tags.end());
	return tags;
}

/* Of the events that -E has too, this is the first after the source has been listed. */
static void add_dependency(void *, void *)
{
	if (mkdeps *list = cpp_get_deps(parse_in))
		deps_add_dep(list, options.annotations.c_str());
}

void annotation_file_register()
{
	const char *path = options.annotations.c_str();
	struct stat status;

	if (!*path)
		return;
	if (stat(path, &status) != 0 || access(path, R_OK) != 0) {
		error_at(UNKNOWN_LOCATION, "ctrace: cannot read the annotations in %qs: %m", path);
		return;
	}
	/* A build reads it once for each source. */
	if (!S_ISREG(status.st_mode)) {
		error_at(UNKNOWN_LOCATION, "ctrace: the annotations in %qs are not a regular file",
			 path);
		return;
	}
	contents = without_byte_order_mark(file_read(path));
	callback_register(PLUGIN_PRAGMAS, add_dependency);
	callback_register(PLUGIN_FINISH_UNIT, read_rules);
}
