/* A flame graph's colours. They depend on names alone, so they stay from run to run. */
#ifndef CTRACE_FLAME_COLOUR_H
#define CTRACE_FLAME_COLOUR_H

#include "converters/writers/flame/flame.h"

struct colour {
	char text[8]; /* "#rrggbb"; always light enough for black text */
};

/* Gives each group of the run a hue, and no two the same while there are enough. */
GHashTable *flame_group_hues(const struct run *run);

/* Warm without a group, and else the hue of its first group. */
struct colour flame_function_colour(GHashTable *group_hues, const struct function *function);
struct colour flame_frame_colour(const struct flame *flame, const struct flame_frame *frame);

struct flame_key {
	char *label;
	struct colour colour;
	bool highlight;
};

/* What the colours mean, as struct flame_key: the heaviest groups, and highlights. */
GArray *flame_legend(const struct flame *flame);

#endif
