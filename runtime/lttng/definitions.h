/*
 * The functions, sites and counters that a stream has defined. Their texts are copies, since a
 * library may be unloaded before its counts are sent.
 */
#ifndef CTRACE_LTTNG_DEFINITIONS_H
#define CTRACE_LTTNG_DEFINITIONS_H

#include "common/format/record.h"

/* It grows with system calls, since malloc() may be the very function that is being recorded. */
struct vector {
	void *items;
	size_t count, room_bytes;
};

/* Adds zeroed items until there are `count`. Returns false when out of memory. */
bool vector_reach(struct vector *vector, size_t count, size_t item_bytes);

/* A text is its offset among the texts. */
struct sent_function {
	size_t name, source_name, bare_name, symbol, path, file, groups, pattern;
	uint32_t line, source_hash, flags;
	bool has_caption, has_values, shows_result;
	bool ends_process; /* or replaces it, and runs no destructor */
};

/* See dropped_calls.h. */
struct dropped_depths {
	uint64_t key, depths;
};

struct sent_site {
	uint32_t function, line;
	bool continues_caller;
	size_t file;
	struct dropped_depths entries, exits;
};

struct sent_counter {
	struct trace_counter defined; /* its value is what has been sent */
	bool counts_calls;
};

struct definitions {
	struct vector texts, functions, sites, counters;
};

/* Takes a RECORD_FUNCTION, _SITE or _COUNTER. Returns false when out of memory. */
bool definitions_add(struct definitions *definitions, const struct record *record);
void definitions_clear(struct definitions *definitions);

static inline const char *defined_text(const struct definitions *definitions, size_t offset)
{
	return (const char *)definitions->texts.items + offset;
}

static inline const struct sent_function *defined_function(const struct definitions *definitions,
							   uint32_t number)
{
	return (const struct sent_function *)definitions->functions.items + number;
}

static inline struct sent_site *defined_site(const struct definitions *definitions, uint32_t number)
{
	return (struct sent_site *)definitions->sites.items + number;
}

struct named_function;

void definitions_name(const struct definitions *definitions, uint32_t number,
		      struct named_function *named);

#endif
