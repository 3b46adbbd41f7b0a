/* What is particular to a flame graph that compares two sides. */
#include <math.h>
#include <stdlib.h>

#include "converters/writers/flame/flame.h"
#include "converters/writers/labels.h"

/* A negative weight is drawn as 0. */
static double mean_weight(const struct path_tree *tree, uint32_t path, uint32_t column)
{
	return (double)MAX(path_weights(tree, path)[column], 0) /
	       (tree->columns[column].end_trace - tree->columns[column].first_trace);
}

/* Divides each function's amount on one side among its paths, in proportion to their weights. */
static int64_t *divide_amounts(const struct flame *flame, const struct path_tree *tree,
			       bool is_after)
{
	uint32_t column =
		is_after ? flame->options.weight_column : flame->options.difference->before_column;
	struct progress {
		double whole, done;
	} *functions = g_new0(struct progress, flame->run->function_count);
	int64_t *amounts = g_new0(int64_t, tree->count);

	for (uint32_t i = 1; i < tree->count; i++)
		if (flame_change_of(flame, tree->paths[i].function))
			functions[tree->paths[i].function->index].whole +=
				mean_weight(tree, i, column);
	for (uint32_t i = 1; i < tree->count; i++) {
		const struct flame_change *change = flame_change_of(flame, tree->paths[i].function);
		double weight = mean_weight(tree, i, column);

		amounts[i] = llround(weight);
		if (!change || weight == 0)
			continue;

		struct progress *progress = &functions[tree->paths[i].function->index];
		double scale =
			(double)MAX(is_after ? change->after : change->before, 0) / progress->whole;

		/* Rounds the running sum, so that the parts add up to the amount. */
		amounts[i] = llround((progress->done + weight) * scale) -
			     llround(progress->done * scale);
		progress->done += weight;
	}
	g_free(functions);
	return amounts;
}

/* Whether any new run took each path. The caller frees it. */
static bool *find_taken(const struct flame *flame, const struct path_tree *tree)
{
	bool *taken = g_new0(bool, tree->count);

	for (uint32_t i = tree->count - 1; i > 0; i--) {
		taken[i] |= path_weights(tree, i)[flame->options.calls_column] ||
			    path_weights(tree, i)[flame->options.weight_column];
		taken[tree->paths[i].parent] |= taken[i];
	}
	return taken;
}

static bool is_gone(const struct flame *flame, const struct flame_frame *frame)
{
	const struct flame_change *change = flame_change_of(flame, frame->function);

	/* Counted calls get their paths by estimate, so a path without any may still be in use. */
	return !frame->calls_estimated || flame_frame(flame, frame->parent)->is_gone ||
	       (change && change->is_gone);
}

/* The change of a frame's own amount, if it is part of a real change of its function; or 0. */
static int64_t real_change(const struct flame *flame, const struct flame_frame *frame)
{
	const struct flame_change *change = flame_change_of(flame, frame->function);
	int64_t own = frame->after.self - frame->before.self;

	if (!change || !change->is_real)
		return 0;
	return (change->after > change->before) == (own > 0) ? own : 0;
}

void flame_difference_add_frames(struct flame *flame, const struct path_tree *tree)
{
	const struct flame_change *whole = &flame->options.difference->whole;
	int64_t *before = divide_amounts(flame, tree, false);
	int64_t *after = divide_amounts(flame, tree, true);
	bool *taken = find_taken(flame, tree);

	for (uint32_t i = 1; i < tree->count; i++) {
		const struct path *path = &tree->paths[i];
		struct flame_frame frame = flame_frame_of_path(flame, path);

		frame.calls = llround(mean_weight(tree, i, flame->options.calls_column));
		frame.total = frame.self = MAX(before[i], after[i]);
		frame.before.total = frame.before.self = before[i];
		frame.after.total = frame.after.self = after[i];
		frame.is_gone = !taken[i] && is_gone(flame, &frame);
		flame->largest_change =
			MAX(flame->largest_change, llabs(real_change(flame, &frame)));
		g_array_append_val(flame->frames, frame);
	}
	g_free(before);
	g_free(after);
	g_free(taken);
	for (uint32_t i = tree->count - 1; i > 0; i--) {
		const struct flame_frame *frame = flame_frame(flame, i);
		struct flame_frame *parent = flame_frame(flame, frame->parent);

		parent->total += frame->total;
		parent->before.total += frame->before.total;
		parent->after.total += frame->after.total;
	}
	flame_frame(flame, 0)->before.total = whole->before;
	flame_frame(flame, 0)->after.total = whole->after;
	flame->subtitle = g_strdup_printf("Width is the larger of the old and the new %s.",
					  label_measure(flame->run, flame->measure));
}

struct colour flame_difference_colour(const struct flame *flame, const struct flame_frame *frame)
{
	return flame_change_colour(real_change(flame, frame), flame->largest_change);
}

GArray *flame_difference_legend(void)
{
	const struct flame_key keys[] = {
		{ "grew", .colour = flame_change_colour(1, 1) },
		{ "shrank", .colour = flame_change_colour(-1, 1) },
		{ "no clear change", .colour = flame_change_colour(0, 1) },
		{ "path is gone", .colour = flame_change_colour(0, 1), .is_gone = true },
	};

	return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(*keys)), keys,
				   G_N_ELEMENTS(keys));
}
