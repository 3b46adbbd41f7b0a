#include "converters/analysis/match.h"

#include "common/base/suggest.h"
#include "common/format/glob.h"
#include "converters/names/shorten.h"

void globs_add(GPtrArray **globs, const char *list)
{
	if (!*globs)
		*globs = g_ptr_array_new_with_free_func(g_free);
	while (list) {
		struct glob_span glob = glob_next(&list);

		g_ptr_array_add(*globs, g_strndup(glob.start, glob.length));
	}
}

bool function_in_group(const struct function *function, const char *glob)
{
	g_auto(GStrv) groups = g_strsplit(function->groups, ",", 0);

	for (char **group = groups; *group; group++)
		if (glob_matches(glob, *group))
			return true;
	return false;
}

bool function_in_file(const struct function *function, const char *glob)
{
	g_autofree char *under = g_strconcat(glob, g_str_has_suffix(glob, "/") ? "*" : "/*", NULL);

	for (const char *path = function->path, *tail = path; *tail; tail++)
		if ((tail == path || tail[-1] == '/') &&
		    (glob_matches(glob, tail) || glob_matches(under, tail)))
			return true;
	return glob_matches(glob, function->file) || glob_matches(under, function->file);
}

bool globs_any(const GPtrArray *globs, bool (*matches)(const struct function *, const char *),
	       const struct function *function)
{
	for (guint i = 0; globs && i < globs->len; i++)
		if (matches(function, globs->pdata[i]))
			return true;
	return false;
}

static int fail(const char *kind, const struct suggestion *suggestion, struct error *error)
{
	if (suggestion->best)
		return error_set(error, 0, "no %s in the trace matches '%s'; did you mean '%s'?",
				 kind, suggestion->typed, suggestion->best);
	return error_set(error, 0, "no %s in the trace matches '%s'", kind, suggestion->typed);
}

int match_require_function(const struct run *run, const char *glob, struct error *error)
{
	struct suggestion suggestion = { .typed = glob };
	g_autofree char *unqualified = g_strconcat("::", glob, NULL);
	const char *qualified = NULL;

	for (uint32_t i = 0; i < run->function_count; i++)
		if (function_matches(run->functions[i], glob))
			return 0;
	for (uint32_t i = 0; i < run->function_count; i++) {
		const struct function *function = run->functions[i];
		g_autofree char *plain = name_plain(function);

		suggestion_offer(&suggestion, g_intern_string(plain));
		if (*function->alias)
			suggestion_offer(&suggestion, function->alias);
		/* A short name is no glob, but people copy it from a table. */
		if (g_str_has_suffix(plain, unqualified) || strcmp(function->short_name, glob) == 0)
			qualified = g_intern_string(plain);
	}
	if (qualified)
		suggestion.best = qualified;
	return fail("function", &suggestion, error);
}

int match_require_file(const struct run *run, const char *glob, struct error *error)
{
	struct suggestion suggestion = { .typed = glob };

	for (uint32_t i = 0; i < run->function_count; i++) {
		if (function_in_file(run->functions[i], glob))
			return 0;
		suggestion_offer(&suggestion, basename(run->functions[i]->file));
	}
	return fail("file", &suggestion, error);
}

int match_require_group(const struct run *run, const char *glob, struct error *error)
{
	struct suggestion suggestion = { .typed = glob };

	for (uint32_t i = 0; i < run->function_count; i++) {
		if (function_in_group(run->functions[i], glob))
			return 0;

		g_auto(GStrv) groups = g_strsplit(run->functions[i]->groups, ",", 0);

		for (char **group = groups; *group; group++)
			suggestion_offer(&suggestion, g_intern_string(*group));
	}
	return fail("group", &suggestion, error);
}
