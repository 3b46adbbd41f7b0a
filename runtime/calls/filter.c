#include "runtime/calls/filter.h"

#include <string.h>

#include "common/format/glob.h"
#include "runtime/sys/libc_call.h"

struct matching {
	const struct ctrace_function *function;
	uint32_t flags;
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

	if (matches(&process.settings.inside, matching->function))
		matching->flags |= CALL_INSIDE;
	if (matches(&process.settings.not_inside, matching->function))
		matching->flags |= CALL_EXCLUDED;
}

uint32_t filter_match(const struct ctrace_function *function)
{
	struct matching matching = { function, process.settings.inside.bytes ? 0 : CALL_INSIDE };

	if (process.settings.inside.bytes || process.settings.not_inside.bytes)
		libc_call(match, &matching);
	return matching.flags;
}
