/* A flame graph: the frames to draw, their colours and what to say above them. */
#ifndef CTRACE_FLAME_H
#define CTRACE_FLAME_H

#include <glib.h>

#include "common/base/json.h"
#include "converters/analysis/path_tree.h"
#include "converters/writers/flame/flame_colour.h"

enum {
	FLAME_MAX_DEPTH = 400,
	FLAME_MAX_FRAMES = 25000,
};

/* What a comparison found for one function's own amount, or for the whole run. */
struct flame_change {
	int64_t before;
	int64_t after;
	bool is_real; /* it is more than noise */
	bool is_gone;
	const char *note; /* says it in words; NULL if nothing differs */
};

struct flame_difference {
	uint32_t before_column; /* weight_column is the other side */
	struct flame_change whole;
	const struct flame_change *functions; /* by index */
};

struct flame_options {
	const char *title; /* or NULL */
	bool inverted;     /* hangs from the top */
	bool reverse; /* starts at the functions that did the work, and goes to their callers */
	const struct flame_difference *difference; /* or NULL; colours then tell the change */
	uint32_t calls_column;
	uint32_t weight_column;
};

struct flame_frame {
	const struct function *function; /* NULL for the root */
	const struct path_captions *captions;
	uint32_t parent;
	uint32_t depth;
	int64_t calls;
	int64_t self;
	int64_t total;
	/* In a differential graph, where the two above are only widths. */
	struct flame_side {
		int64_t self;
		int64_t total;
	} before, after;
	bool is_gone;         /* no new run took this path */
	bool calls_estimated; /* counted calls are divided among paths by estimate */
};

struct flame {
	struct flame_options options;
	enum measure measure;
	const struct run *run;
	GArray *frames; /* each before its children, which are sorted by name */
	GHashTable *group_hues;
	char *title;
	char *subtitle;
	char **advice;          /* or NULL */
	int64_t largest_change; /* in a frame's own weight */
};

/* Uses the heaviest FLAME_MAX_FRAMES paths of a finished tree. The tree must outlive the flame. */
struct flame *flame_new(const struct path_tree *tree, const struct run *run,
			const struct flame_options *options);
void flame_free(struct flame *flame);

/* Drops the lightest frames. */
void flame_limit(struct flame *flame, uint32_t frame_count);

static inline struct flame_frame *flame_frame(const struct flame *flame, uint32_t index)
{
	return &g_array_index(flame->frames, struct flame_frame, index);
}

/* A frame without weights, for a path whose caller has its frame. */
static inline struct flame_frame flame_frame_of_path(const struct flame *flame,
						     const struct path *path)
{
	return (struct flame_frame){ .function = path->function,
				     .captions = path->captions,
				     .parent = path->parent,
				     .depth = flame_frame(flame, path->parent)->depth + 1,
				     .calls_estimated = path->function->counted_calls };
}

static inline enum doubt flame_doubt(const struct flame *flame, const struct function *function)
{
	return flame->measure == MEASURE_TIME && function ? function_doubt(function) : DOUBT_NONE;
}

/* Returns NULL unless the graph is differential and the function differs. */
static inline const struct flame_change *flame_change_of(const struct flame *flame,
							 const struct function *function)
{
	const struct flame_difference *difference = flame->options.difference;

	if (!difference || !function || function->index >= flame->run->function_count)
		return NULL;
	return difference->functions[function->index].note ? &difference->functions[function->index]
							   : NULL;
}

struct colour flame_frame_colour(const struct flame *flame, const struct flame_frame *frame);

/* What the colours mean, as struct flame_key: the heaviest groups, and highlights. */
GArray *flame_legend(const struct flame *flame);

/*
 * For flame_new(): adds a frame for each path, as wide as its larger side, and sets the subtitle.
 */
void flame_difference_add_frames(struct flame *flame, const struct path_tree *tree);
struct colour flame_difference_colour(const struct flame *flame, const struct flame_frame *frame);
GArray *flame_difference_legend(void);

/* Writes the member "legend", from a list of struct flame_key. */
void flame_write_legend(struct json *json, const GArray *legend);

/* What assets/flame/flame.js draws. */
void flame_write_json(struct json *json, const char *key, const struct flame *flame);

/* Draws a finished tree as one file of less than 2 MB, with as many frames as fit. */
void flame_write_svg(FILE *out, const struct path_tree *tree, const struct run *run,
		     const struct flame_options *options);

#endif
