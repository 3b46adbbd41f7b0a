/* Which calls a filter keeps, as far as that depends on their path from the root. */
#ifndef CTRACE_FILTER_RULE_H
#define CTRACE_FILTER_RULE_H

#include "converters/model/call.h"

/* From struct filter. */
struct filter_rule {
	uint64_t depth;
	bool only_inside;
	bool hide_static;
	bool hide_library;
};

/* How the filter treats a function, and whether a call of it may be kept. */
enum filter_verdict {
	JUDGED = 1 << 0,
	OPENS_INSIDE = 1 << 1,
	EXCLUDED = 1 << 2,
	OUTSIDE_GROUPS = 1 << 3,
	CANDIDATE = 1 << 4,
	CALLS_ESTIMATED = 1 << 5, /* this and the next are as in struct function */
	CALLERS_ESTIMATED = 1 << 6,
};

/* All that matters to the filter about a call and its callers. All zero is outside all calls. */
struct filter_place {
	uint32_t depth; /* how many of them are kept */
	bool inside;
	bool excluded;
	bool kept;
};

/* The place of a call of `function` that is made at `caller`. */
static inline struct filter_place filter_step(const struct filter_rule *rule,
					      struct filter_place caller,
					      const struct function *function, unsigned verdict)
{
	struct filter_place place = { caller.depth, caller.inside || verdict & OPENS_INSIDE,
				      caller.excluded || verdict & EXCLUDED, false };

	place.kept = !place.excluded && !(verdict & OUTSIDE_GROUPS) &&
		     (!rule->only_inside || place.inside) &&
		     (!rule->depth || caller.depth < rule->depth) &&
		     !(rule->hide_static && caller.depth && function->flags & FUNCTION_STATIC) &&
		     !(rule->hide_library && function->flags & FUNCTION_LIBRARY);
	place.depth += place.kept;
	return place;
}

#endif
