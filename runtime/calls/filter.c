#include "runtime/calls/filter.h"

#include <string.h>

#include "common/abi/names_abi.h"
#include "common/format/glob.h"
#include "runtime/sys/kernel.h"
#include "runtime/sys/libc_call.h"

struct matching {
	const struct globs *globs;
	struct glob_function names;
	bool matches;
};

static void match(void *argument)
{
	struct matching *matching = argument;
	const struct globs *globs = matching->globs;

	for (const char *glob = globs->text;
	     glob < globs->text + globs->bytes && !matching->matches; glob += strlen(glob) + 1)
		matching->matches = glob_matches_function(glob, &matching->names);
}

static bool matches(const struct globs *globs, const struct ctrace_function *function,
		    const char *name, const char *bare_name, const char *symbol)
{
	struct matching matching = { .globs = globs,
				     .names = { name, bare_name, symbol, text_at(&function->alias),
						function_flags_in_trace(function) } };

	libc_call(match, &matching);
	return matching.matches;
}

/* The names may be larger than the side stack. */
static bool matches_packed(const struct globs *globs, const struct ctrace_function *function,
			   const struct ctrace_packed_names *packed)
{
	size_t bytes = ctrace_unpacked_bytes(packed);
	char *name = kernel_allocate(bytes);

	if (!name) {
		process_lose(LOSS_NO_MEMORY);
		return false;
	}
	ctrace_unpack_names(packed, name);

	const char *bare_name = name + packed->lengths[0] + 1;
	bool result = matches(globs, function, name, bare_name, bare_name + packed->lengths[1] + 1);

	kernel_free(name, bytes);
	return result;
}

bool filter_names(const struct globs *globs, const struct ctrace_function *function)
{
	if (!globs->bytes)
		return false;

	const struct ctrace_packed_names *packed = ctrace_packed_names_of(function);

	return packed ? matches_packed(globs, function, packed)
		      : matches(globs, function, text_at(&function->name),
				text_at(&function->bare_name), text_at(&function->symbol));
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
