/* The arguments given as -fplugin-arg-ctrace-NAME[=VALUE]. */
#ifndef CTRACE_PLUGIN_OPTIONS_H
#define CTRACE_PLUGIN_OPTIONS_H

#include "plugin/base/gcc_api.h"

struct glob_function;

using glob_list = std::vector<std::string>;

struct plugin_options {
	glob_list include;
	glob_list exclude;
	glob_list include_file;
	glob_list exclude_file;
	std::string annotations; /* the path of an annotation file, or empty */
	unsigned min_size = 0;
	bool annotated_only = false;
	bool before_inlining = false;
	bool unchecked_captions = false;
	bool no_library_calls = false;
	bool instructions = false;
	bool verbose = false;
};

extern plugin_options options;

/* Reports each bad argument as a compile error. */
void options_parse(const plugin_name_args *plugin);

/* Appends the globs of "GLOB,GLOB". Returns false if one is empty. */
bool options_split_globs(const char *text, glob_list *globs);

/* Whether any of the globs matches the function. */
bool names_match(const glob_list &globs, const glob_function &names);

/* Returns the argument of one of GCC's options, "" if it takes none, or NULL if it is not given. */
const char *compiler_option(opt_code option);

#endif
