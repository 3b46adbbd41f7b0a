#include "runtime/calls/filter.h"

#include <string.h>

#include "common/format/glob.h"
#include "runtime/sys/libc_call.h"

struct matching {
	const struct globs *globs;
	const struct ctrace_function *function;
	bool matches;
};

static bool matches(const struct globs *globs, const struct ctrace_function *function)
{
	const struct glob_function names = { text_at(&function->name),
					     text_at(&function->bare_name),
					     text_at(&function->symbol), text_at(&function->alias),
					     function_flags_in_trace(function) };

	for (const char *glob = globs->text; glob < globs->text + globs->bytes;
	     glob += strlen(glob) + 1)
		if (glob_matches_function(glob, &names))
			return true;
	return false;
}

static void match(void *argument)
{
	struct matching *matching = argument;

	matching->matches = matches(matching->globs, matching->function);
}

bool filter_names(const struct globs *globs, const struct ctrace_function *function)
{
	struct matching matching = { globs, function, false };

	if (globs->bytes)
		libc_call(match, &matching);
	return matching.matches;
}

void filter_match(struct cached_site *site)
{
	const struct ctrace_function *function = site->function;
	const struct settings *settings = &process.settings;
	bool is_inside = !settings->inside.bytes || filter_names(&settings->inside, function);

	site->kind = (site->kind & ~(CALL_INSIDE | CALL_EXCLUDED)) | (is_inside ? CALL_INSIDE : 0) |
		     (filter_names(&settings->not_inside, function) ? CALL_EXCLUDED : 0);
	site->shows_arguments = !(site->flags & SITE_INLINED) && filter_wants_arguments(function);
}

bool filter_wants_arguments(const struct ctrace_function *function)
{
	return !function->caption && function->values &&
	       filter_names(&process.settings.args, function);
}
