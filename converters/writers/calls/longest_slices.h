/* Keeps the longest of a timeline's slices, in memory that is bounded by their number. */
#ifndef CTRACE_LONGEST_SLICES_H
#define CTRACE_LONGEST_SLICES_H

#include "converters/writers/calls/call_values.h"

struct slice {
	uint64_t begin_ns;
	uint64_t duration_ns;
	const struct site *site;
	const struct thread *thread;
	char *caption;               /* or NULL */
	struct call_values *figures; /* or NULL */
	uint32_t flags;
};

/* Start with { .limit = N }. */
struct longest_slices {
	size_t limit;
	struct slice *slices; /* in the order of their adding */
	size_t count;
	size_t capacity;
	uint64_t bar_ns; /* no slice that was dropped is longer */
};

/* Copies a slice that is longer than bar_ns. Returns false when out of memory. */
bool longest_slices_add(struct longest_slices *longest, const struct slice *slice);

/* Drops the shortest until at most `limit` are left. */
void longest_slices_trim(struct longest_slices *longest);

void longest_slices_clear(struct longest_slices *longest);

#endif
