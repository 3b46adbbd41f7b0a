/* The option --vs, which parts the old traces from the new ones. */
#ifndef CTRACE_SIDES_H
#define CTRACE_SIDES_H

#include "cli/options.h"
#include "converters/analysis/runs/design.h"
#include "converters/model/run.h"

/* Start with { argv }, and call sides_clear() at the end. */
struct sides {
	char **argv;
	GPtrArray *after_vs; /* the arguments that followed --vs; NULL without it */
};

struct option_spec sides_option(struct sides *sides);

/* Counts the traces of each side. Without --vs, the first is old and the others are new. */
void sides_count(const struct sides *sides, const char *const *paths, uint32_t counts[SIDE_COUNT]);

/* A pattern such as old-* also matches the earlier traces that `record` has kept. */
void sides_warn_of_backups(const char *const *paths, const uint32_t counts[SIDE_COUNT],
			   struct run *run);

void sides_clear(struct sides *sides);

#endif
