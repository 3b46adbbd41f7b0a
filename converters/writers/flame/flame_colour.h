/* A flame graph's colours. They depend on names alone, so they are the same from run to run. */
#ifndef CTRACE_FLAME_COLOUR_H
#define CTRACE_FLAME_COLOUR_H

#include <glib.h>

#include "converters/model/run.h"

struct colour {
	char text[8]; /* "#rrggbb"; always light enough for black text */
};

/* Gives each group of the run a hue, and no two the same while there are enough. */
GHashTable *flame_group_hues(const struct run *run);

/* The hue of the function's first group, or a warm colour if it has no group. */
struct colour flame_function_colour(GHashTable *group_hues, const struct function *function);

/* Red for growth, blue for shrinkage and grey for 0. The nearer to `largest`, the stronger. */
struct colour flame_change_colour(int64_t change, int64_t largest);

struct flame_key {
	const char *label;
	struct colour colour;
	bool highlight;
	bool is_gone;
};

/* The struct flame_key of the first few groups among `functions`, and one for any highlights. */
GArray *flame_keys(GHashTable *group_hues, const GPtrArray *functions);

#endif
