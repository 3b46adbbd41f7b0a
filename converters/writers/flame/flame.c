#include "converters/writers/flame/flame.h"

#include <stdlib.h>
#include <string.h>

#include "converters/writers/labels.h"
#include "converters/writers/time_shares.h"

/* A reversed graph has up to one frame for each level of each path. */
enum {
	MOST_REVERSED_FRAMES = 1 << 19,
	REVERSED_RESOLUTION = 100000
};

/* A negative weight is drawn as 0. */
static int64_t weight_of(const struct path_tree *tree, uint32_t path, uint32_t column)
{
	return MAX(path_weights(tree, path)[column], 0);
}

static void add_forward_frames(struct flame *flame, const struct path_tree *tree)
{
	const struct flame_options *options = &flame->options;

	for (uint32_t i = 1; i < tree->count; i++) {
		struct flame_frame frame = flame_frame_of_path(flame, &tree->paths[i]);

		frame.calls = weight_of(tree, i, options->calls_column);
		frame.total = frame.self = weight_of(tree, i, options->weight_column);
		g_array_append_val(flame->frames, frame);
	}
	for (uint32_t i = tree->count - 1; i > 0; i--) {
		const struct flame_frame *frame = flame_frame(flame, i);

		flame_frame(flame, frame->parent)->total += frame->total;
	}
}

/* For a reversed graph: a path, and how far the walk from it towards the root has come. */
struct climber {
	uint32_t start;
	uint32_t next; /* 0 once it has passed the outermost */
};

struct span {
	uint32_t begin;
	uint32_t end;
};

static int compare_climbers(const void *left, const void *right, void *paths)
{
	const struct function *a = ((struct path *)paths)[((struct climber *)left)->next].function;
	const struct function *b = ((struct path *)paths)[((struct climber *)right)->next].function;

	if (!a || !b)
		return !b - !a;
	return (a->index > b->index) - (a->index < b->index);
}

/* Groups the climbers in the span of `parent` by their next function, and adds a frame for each. */
static void add_callers(struct flame *flame, const struct path_tree *tree, uint32_t parent,
			struct climber *climbers, GArray *spans)
{
	struct span all = g_array_index(spans, struct span, parent);

	qsort_r(climbers + all.begin, all.end - all.begin, sizeof(*climbers), compare_climbers,
		tree->paths);
	for (struct span span = { all.begin, all.begin }; span.end < all.end;
	     span.begin = span.end) {
		struct flame_frame frame = {
			.function = tree->paths[climbers[span.begin].next].function,
			.parent = parent,
			.depth = flame_frame(flame, parent)->depth + 1,
		};
		int64_t heaviest = 0;

		for (; span.end < all.end; span.end++) {
			struct climber *climber = &climbers[span.end];
			const struct path *path = &tree->paths[climber->next];
			const struct function *worker = tree->paths[climber->start].function;
			int64_t weight =
				weight_of(tree, climber->start, flame->options.weight_column);

			if (path->function != frame.function)
				break;
			if (weight > heaviest) {
				heaviest = weight;
				frame.captions = path->captions;
			}
			frame.calls += weight_of(tree, climber->start, flame->options.calls_column);
			frame.calls_estimated |=
				parent ? worker->counted_calls != 0 : worker->calls_estimated;
			frame.total += weight;
			frame.self += path->parent ? 0 : weight;
			climber->next = path->parent;
		}
		if (frame.function &&
		    frame.total > flame_frame(flame, 0)->total / REVERSED_RESOLUTION) {
			g_array_append_val(flame->frames, frame);
			g_array_append_val(spans, span);
		}
	}
}

static void add_reversed_frames(struct flame *flame, const struct path_tree *tree)
{
	struct climber *climbers = g_new(struct climber, tree->count);
	g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(struct span));
	struct span all = { 0, tree->count - 1 };

	for (uint32_t i = 1; i < tree->count; i++) {
		climbers[i - 1] = (struct climber){ i, i };
		flame_frame(flame, 0)->total += weight_of(tree, i, flame->options.weight_column);
	}
	g_array_append_val(spans, all);
	for (uint32_t i = 0; i < spans->len && spans->len < MOST_REVERSED_FRAMES; i++)
		add_callers(flame, tree, i, climbers, spans);
	g_free(climbers);
}

/* Of equal weights the earlier wins, so a frame always ranks before its children. */
static int compare_weights(const void *left, const void *right, void *flame)
{
	uint32_t a = *(const uint32_t *)left;
	uint32_t b = *(const uint32_t *)right;
	int64_t difference = flame_frame(flame, b)->total - flame_frame(flame, a)->total;

	return difference ? (difference > 0) - (difference < 0) : (a > b) - (a < b);
}

static int compare_places(const void *left, const void *right, void *flame)
{
	const struct flame_frame *a = flame_frame(flame, *(const uint32_t *)left);
	const struct flame_frame *b = flame_frame(flame, *(const uint32_t *)right);

	if (a->parent != b->parent)
		return a->parent < b->parent ? -1 : 1;

	int order = strcmp(a->function->name, b->function->name);

	return order ? order : strcmp(a->function->file, b->function->file);
}

struct selection {
	const struct flame *flame;
	uint32_t *kept;        /* the root, then by parent and name; ends with a 0 */
	uint32_t *first_child; /* of each frame, as an index in `kept` */
	GArray *frames;
};

/* Recurses no deeper than the tree's max_depth. */
static void copy_in_order(struct selection *selection, uint32_t index, uint32_t new_parent)
{
	struct flame_frame frame = *flame_frame(selection->flame, index);
	uint32_t new_index = selection->frames->len;

	frame.parent = new_parent;
	g_array_append_val(selection->frames, frame);
	for (const uint32_t *child = selection->kept + selection->first_child[index];
	     *child && flame_frame(selection->flame, *child)->parent == index; child++)
		copy_in_order(selection, *child, new_index);
}

void flame_limit(struct flame *flame, uint32_t frame_count)
{
	uint32_t *kept = g_new0(uint32_t, flame->frames->len + 1);
	uint32_t *first_child = g_new0(uint32_t, flame->frames->len + 1);
	struct selection selection = { flame, kept, first_child,
				       g_array_new(FALSE, FALSE, sizeof(struct flame_frame)) };
	uint32_t count = 1;

	for (uint32_t i = 1; i < flame->frames->len; i++)
		if (flame_frame(flame, i)->total > 0)
			kept[count++] = i;
	qsort_r(kept + 1, count - 1, sizeof(*kept), compare_weights, flame);
	count = CLAMP(frame_count, 1, count);
	kept[count] = 0;
	qsort_r(kept + 1, count - 1, sizeof(*kept), compare_places, flame);
	for (uint32_t i = count - 1; i > 0; i--)
		first_child[flame_frame(flame, kept[i])->parent] = i;
	copy_in_order(&selection, 0, 0);
	g_array_unref(flame->frames);
	flame->frames = selection.frames;
	g_free(kept);
	g_free(first_child);
}

struct colour flame_frame_colour(const struct flame *flame, const struct flame_frame *frame)
{
	if (flame->options.difference)
		return flame_difference_colour(flame, frame);
	return flame_function_colour(flame->group_hues, frame->function);
}

GArray *flame_legend(const struct flame *flame)
{
	if (flame->options.difference)
		return flame_difference_legend();

	uint32_t count = flame->frames->len - 1;
	g_autofree uint32_t *by_weight = g_new(uint32_t, count + 1);
	g_autoptr(GPtrArray) functions = g_ptr_array_new();

	for (uint32_t i = 0; i < count; i++)
		by_weight[i] = i + 1;
	qsort_r(by_weight, count, sizeof(*by_weight), compare_weights, (void *)flame);
	for (uint32_t i = 0; i < count; i++)
		g_ptr_array_add(functions, (void *)flame_frame(flame, by_weight[i])->function);
	return flame_keys(flame->group_hues, functions);
}

static char *describe_total(const struct flame *flame, const struct path_tree *tree)
{
	GString *text = g_string_new(NULL);
	int64_t negative = 0;

	for (uint32_t i = 0; i < tree->count; i++)
		negative += MIN(path_weights(tree, i)[flame->options.weight_column], 0);
	g_string_printf(text, "Width is %s: %s in all.", label_measure(flame->run, flame->measure),
			label_amount(flame->measure, flame_frame(flame, 0)->total).text);
	if (negative)
		g_string_append_printf(text, " Paths that shrank it, by %s, are not drawn.",
				       label_amount(flame->measure, -negative).text);
	if (flame->measure == MEASURE_CALLS && flame->run->counted_calls)
		g_string_append(text, " Counted calls are divided among paths by estimate.");
	if (flame->options.reverse)
		g_string_append(text, " Each function comes before its callers.");
	return g_string_free(text, FALSE);
}

struct flame *flame_new(const struct path_tree *tree, const struct run *run,
			const struct flame_options *options)
{
	struct flame *flame = g_new(struct flame, 1);

	*flame = (struct flame){
		.options = *options,
		.measure = tree->columns[options->weight_column].measure,
		.run = run,
		.frames = g_array_new(FALSE, TRUE, sizeof(struct flame_frame)),
		.group_hues = flame_group_hues(run),
		.title = options->title ? g_strdup(options->title)
					: label_title(run, run->shows_arguments),
	};
	g_array_set_size(flame->frames, 1);
	if (options->difference)
		flame_difference_add_frames(flame, tree);
	else if (options->reverse)
		add_reversed_frames(flame, tree);
	else
		add_forward_frames(flame, tree);
	if (!options->difference)
		flame->subtitle = describe_total(flame, tree);
	if (!options->difference && flame->measure == MEASURE_TIME)
		flame->advice = time_shares_of_paths(tree, run, options->calls_column,
						     options->weight_column, ADVICE_FOR_PICTURE);
	flame_limit(flame, FLAME_MAX_FRAMES);
	return flame;
}

void flame_free(struct flame *flame)
{
	g_array_unref(flame->frames);
	g_hash_table_unref(flame->group_hues);
	g_free(flame->title);
	g_free(flame->subtitle);
	g_strfreev(flame->advice);
	g_free(flame);
}
