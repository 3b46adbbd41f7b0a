#include "runtime/filter.h"

#include <fnmatch.h>
#include <locale.h>
#include <string.h>

#include "runtime/guest.h"

/* In any other locale, fnmatch() may allocate. */
static locale_t plain_locale;

struct matching {
	const struct ctrace_function *function;
	uint32_t flags;
};

bool filter_start(void)
{
	plain_locale = newlocale(LC_ALL_MASK, "C", NULL);
	return plain_locale;
}

static bool matches(const struct globs *globs, const struct ctrace_function *function)
{
	const char *alias = ctrace_follow(&function->alias);

	for (const char *glob = globs->text; glob < globs->text + globs->bytes;
	     glob += strlen(glob) + 1)
		if (fnmatch(glob, text_at(&function->bare_name), 0) == 0 ||
		    (alias && fnmatch(glob, alias, 0) == 0))
			return true;
	return false;
}

static void match(void *argument)
{
	struct matching *matching = argument;
	locale_t programs = uselocale(plain_locale);

	if (matches(&process.settings.inside, matching->function))
		matching->flags |= CALL_INSIDE;
	if (matches(&process.settings.not_inside, matching->function))
		matching->flags |= CALL_EXCLUDED;
	uselocale(programs);
}

uint32_t filter_match(const struct ctrace_function *function)
{
	struct matching matching = { function, process.settings.inside.bytes ? 0 : CALL_INSIDE };

	if (plain_locale && (process.settings.inside.bytes || process.settings.not_inside.bytes))
		guest_call_libc(match, &matching);
	return matching.flags;
}
