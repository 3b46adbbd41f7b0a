/* The rows of one table, in its order and cut by --top. */
#ifndef CTRACE_LISTING_H
#define CTRACE_LISTING_H

#include "converters/writers/report/report_internal.h"

typedef struct listing {
	GPtrArray *rows;
	/* The last of them, if any were cut. It has their calls, self time and amounts. */
	struct row *rest;
	uint32_t rest_count;
	uint64_t rest_outer_calls; /* as in struct node */
} listing;

/* Lists those of `ordered` for which `is_shown` is true, by row.index. */
listing listing_new(const struct report *report, const GPtrArray *ordered, const bool *is_shown);

void listing_clear(listing *listed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(listing, listing_clear)

/* The row's name for text, escaped. */
const char *listing_label(const struct report *report, const listing *listed,
			  const struct row *row);

#endif
