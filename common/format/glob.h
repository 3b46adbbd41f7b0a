/*
 * The patterns that choose functions, for the plugin, the recorder and the readers alike. It is not
 * fnmatch(), since parts of a C++ name may be left out, and a probe must not allocate.
 *
 * `*`, `?` and `[...]` are as in the shell, and a backslash takes away a character's meaning.
 */
#ifndef CTRACE_GLOB_H
#define CTRACE_GLOB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct glob_span {
	const char *start;
	size_t length; /* 0 for an empty glob, which callers refuse */
};

/*
 * Takes the next glob of "GLOB,GLOB", without the spaces around it. A comma after a backslash, or
 * between <> or (), is a part of the glob. `*list` becomes NULL after the last.
 */
struct glob_span glob_next(const char **list);

/* The length of a name such as `operator<<` at `at`, whose < and > are not brackets; else 0. */
size_t glob_operator_length(const char *text, const char *at);

/* For aliases, groups and paths. Empty text matches nothing. */
bool glob_matches(const char *glob, const char *text);

struct glob_function {
	const char *name; /* with parameters */
	const char *bare_name;
	const char *symbol;
	const char *alias;
	uint32_t flags; /* enum trace_function_flag */
};

/*
 * Whether the glob matches the alias or the bare name, or spells out the full name or the symbol.
 * The glob may omit template arguments, ABI tags, module names, inline and anonymous
 * namespaces, and the `basic_` of the standard library's classes.
 */
bool glob_matches_function(const char *glob, const struct glob_function *function);

#ifdef __cplusplus
}
#endif

#endif
