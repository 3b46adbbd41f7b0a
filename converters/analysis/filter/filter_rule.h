/* Which calls a filter keeps, as far as that depends on their path from the root. */
#ifndef CTRACE_FILTER_RULE_H
#define CTRACE_FILTER_RULE_H

#include "converters/model/call.h"

/* A call opens a scope for itself and its callees. */
enum filter_scope {
	IN_FUNCTION = 1 << 0, /* of --inside */
	IN_CAPTION = 1 << 1,
	IN_FLOW = 1 << 2,
	EXCLUDED = 1 << 3, /* by --not-inside */
	ALL_SCOPES = (1 << 4) - 1
};

/* How the filter treats a function. The lowest bits are the scopes that it opens. */
enum filter_verdict {
	JUDGED = 1 << 4,
	LEFT_OUT_ALWAYS = 1 << 5,
	HIDDEN = 1 << 6,          /* left out unless it is a root, which has no caller to charge */
	CALLS_ESTIMATED = 1 << 7, /* this and the next are as in struct function */
	CALLERS_ESTIMATED = 1 << 8,
};

/* From struct filter. */
struct filter_rule {
	uint64_t depth;
	unsigned scopes; /* a call is kept only in exactly these */
};

/* All that matters to the filter about a call and its callers. All zero is outside all calls. */
struct filter_place {
	uint32_t depth; /* how many of them are kept */
	uint8_t scopes;
	bool kept;
};

/* The place of a call with this verdict that is made at `caller`. */
static inline struct filter_place filter_step(const struct filter_rule *rule,
					      struct filter_place caller, unsigned verdict)
{
	struct filter_place place = { caller.depth,
				      .scopes = caller.scopes | (verdict & ALL_SCOPES) };

	place.kept = place.scopes == rule->scopes && !(verdict & LEFT_OUT_ALWAYS) &&
		     (!rule->depth || caller.depth < rule->depth) &&
		     !(verdict & HIDDEN && caller.depth);
	place.depth += place.kept;
	return place;
}

#endif
