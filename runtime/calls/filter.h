/* --inside, --not-inside and --depth: a hidden call is on the shadow stack, but has no records. */
#ifndef CTRACE_RUNTIME_FILTER_H
#define CTRACE_RUNTIME_FILTER_H

#include "runtime/calls/recorder.h"

#define CALL_ONE_LEVEL (1ULL << CALL_LEVEL_SHIFT)
#define CALL_LEVEL_BITS (-CALL_ONE_LEVEL)

/* Sets the site's CALL_INSIDE, CALL_EXCLUDED and `shows_arguments`. Needs the masked path. */
void filter_match(struct cached_site *site);

/* Whether one of the globs matches the function. Needs the masked path. */
bool filter_names(const struct globs *globs, const struct ctrace_function *function);

/* Whether --args matches the function, and its body has a layout. Needs the masked path. */
bool filter_wants_arguments(const struct ctrace_function *function);

/* How many calls with records are open, this one included. */
static inline uint32_t call_level(const struct open_call *call)
{
	return (call->flags & CALL_LEVEL_BITS) >> CALL_LEVEL_SHIFT;
}

/* The flags of a call under `parent`. `own` says how it was reached. */
static inline uint64_t call_flags_under(const struct open_call *parent,
					const struct cached_site *site, uint64_t own)
{
	const uint64_t matches = CALL_INSIDE | CALL_EXCLUDED;
	uint64_t flags = (own & (CALL_HIDDEN - 1)) | (parent->flags & (matches | CALL_LEVEL_BITS)) |
			 (site->kind & (matches | SITE_LIBRARY));

	if (!(process.modes & MODE_FILTERED))
		return flags + CALL_ONE_LEVEL;
	/* Code that GCC split off its caller must not use up a level. */
	if ((flags & matches) != CALL_INSIDE || call_level(parent) > process.settings.depth - 1 ||
	    (site->flags & SITE_CONTINUES_CALLER))
		return flags | CALL_HIDDEN;
	return flags + CALL_ONE_LEVEL;
}

#endif
