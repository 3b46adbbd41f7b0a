#include "converters/analysis/path_tree.h"

#include <float.h>
#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/units.h"
#include "converters/analysis/idle_time.h"
#include "converters/analysis/thread_roots.h"
#include "converters/model/plain_records.h"

/* The frame at `max_depth`. Every deeper function becomes its child, so self times stay exact. */
static const struct function deeper_calls = {
	.index = UINT32_MAX,
	.name = "[deeper calls]",
	.short_name = "[deeper calls]",
	.label = "[deeper calls]",
	.brief_name = "[deeper calls]",
	.file = "",
	.groups = "",
	.merged = &deeper_calls,
};

static uint32_t *find_slot(const struct path_tree *tree, uint32_t parent,
			   const struct function *function)
{
	for (size_t at = path_hash(parent, function) >> 36;; at++) {
		uint32_t *slot = &tree->slots[at & (2 * (size_t)tree->capacity - 1)];
		const struct path *path = &tree->paths[*slot];

		if (!*slot || (path->function == function && path->parent == parent))
			return slot;
	}
}

static void grow(struct path_tree *tree)
{
	tree->capacity *= 2;
	tree->paths = g_renew(struct path, tree->paths, tree->capacity);
	tree->weights =
		g_renew(int64_t, tree->weights, (size_t)tree->capacity * tree->column_count);
	if (tree->waits) {
		tree->waits = g_renew(GHashTable *, tree->waits, tree->capacity);
		memset(tree->waits + tree->capacity / 2, 0, tree->capacity / 2 * sizeof(void *));
	}
	g_free(tree->slots);
	tree->slots = g_new0(uint32_t, 2 * (size_t)tree->capacity);
	for (uint32_t i = 1; i < tree->count; i++)
		*find_slot(tree, tree->paths[i].parent, tree->paths[i].function) = i;
}

static uint32_t append(struct path_tree *tree, uint32_t parent, const struct function *function)
{
	tree->paths[tree->count] = (struct path){ .function = function, .parent = parent };
	memset(path_weights(tree, tree->count), 0, tree->column_count * sizeof(int64_t));
	return tree->count++;
}

static uint32_t look_up(struct path_tree *tree, uint32_t parent, const struct function *function)
{
	if (tree->count == tree->capacity)
		grow(tree);

	uint32_t *slot = find_slot(tree, parent, function);

	if (!*slot)
		*slot = append(tree, parent, function);
	return *path_tree_recent(tree, parent, function) = *slot;
}

uint32_t path_tree_child(struct path_tree *tree, uint32_t parent, const struct function *function)
{
	if (tree->count >= tree->limit)
		return *find_slot(tree, parent, function);
	return look_up(tree, parent, function);
}

uint32_t path_tree_path_of(struct path_tree *tree, const struct call *call)
{
	uint32_t path = 0;

	for (uint32_t depth = 0; depth <= MIN(call->depth, tree->max_depth); depth++) {
		const struct function *function = (call - call->depth + depth)->function;
		uint32_t child = path_tree_child(
			tree, path, depth < tree->max_depth ? function : &deeper_calls);

		if (!child)
			return path;
		path = child;
	}
	if (call->depth < tree->max_depth)
		return path;
	return path_tree_child(tree, path, call->function) ?: path;
}

static bool wants_caption(const struct path *path, uint64_t total_ns)
{
	return !path->captions || path->captions->count < PATH_CAPTIONS ||
	       total_ns > path->captions->longest[PATH_CAPTIONS - 1].total_ns;
}

static void add_caption(struct path *path, uint64_t total_ns, const char *text)
{
	if (!text || !wants_caption(path, total_ns))
		return;
	if (!path->captions)
		path->captions = g_new0(struct path_captions, 1);

	struct path_caption *longest = path->captions->longest;
	uint32_t at = 0;

	while (at < path->captions->count && strcmp(longest[at].text, text) != 0)
		at++;
	if (at == PATH_CAPTIONS)
		at--;
	else if (at == path->captions->count)
		path->captions->count++;
	else if (longest[at].total_ns >= total_ns)
		return;
	g_free(longest[at].text);
	for (; at > 0 && longest[at - 1].total_ns < total_ns; at--)
		longest[at] = longest[at - 1];
	longest[at] = (struct path_caption){ total_ns, g_strdup(text) };
}

static void add_captions(struct path *to, const struct path *from)
{
	for (uint32_t i = 0; from->captions && i < from->captions->count; i++)
		add_caption(to, from->captions->longest[i].total_ns,
			    from->captions->longest[i].text);
}

static void add_weights(struct path_tree *tree, uint32_t path, const int64_t *weights)
{
	for (uint32_t column = 0; column < tree->column_count; column++)
		path_weights(tree, path)[column] += weights[column];
}

static GHashTable **waits_at(struct path_tree *tree, uint32_t path)
{
	if (!tree->waits)
		tree->waits = g_new0(GHashTable *, tree->capacity);
	return &tree->waits[path];
}

static void free_captions(struct path_captions *captions)
{
	for (uint32_t i = 0; captions && i < captions->count; i++)
		g_free(captions->longest[i].text);
	g_free(captions);
}

/*
 * Rebuilds the tree in place. With `stays`, the other paths are merged into their callers. Without,
 * each function is replaced by function.merged, which joins its builds.
 */
static void rebuild(struct path_tree *tree, const bool *stays)
{
	uint32_t old_count = tree->count;
	uint32_t *moved_to = g_new0(uint32_t, old_count);

	tree->count = 1;
	memset(tree->recent, 0, sizeof tree->recent);
	memset(tree->slots, 0, 2 * (size_t)tree->capacity * sizeof(*tree->slots));
	for (uint32_t i = 1; i < old_count; i++) {
		struct path old = tree->paths[i];
		int64_t weights[MEASURE_COUNT];
		uint32_t to = moved_to[old.parent];
		GHashTable *waits = tree->waits ? g_steal_pointer(&tree->waits[i]) : NULL;

		memcpy(weights, path_weights(tree, i), tree->column_count * sizeof(*weights));
		if (!stays || stays[i] || to == 0) {
			to = look_up(tree, to, stays ? old.function : old.function->merged);
			add_captions(&tree->paths[to], &old);
		}
		add_weights(tree, to, weights);
		if (waits)
			idle_time_merge(waits_at(tree, to), &waits);
		moved_to[i] = to;
		free_captions(old.captions);
	}
	for (uint32_t i = 0; i < tree->cursor_count; i++)
		tree->cursors[i] = moved_to[tree->cursors[i]];
	g_free(moved_to);
}

static int compare_floats(const void *left, const void *right)
{
	return (*(const float *)left > *(const float *)right) -
	       (*(const float *)left < *(const float *)right);
}

/* A path's weight is the sum of its shares of each column. Those of open calls always count. */
bool *path_tree_heaviest(const struct path_tree *tree, uint32_t count)
{
	bool *is_heavy = memset(g_new(bool, tree->count), true, tree->count);

	if (count >= tree->count)
		return is_heavy;

	float *shares = g_new0(float, tree->count);

	for (uint32_t column = 0; column < tree->column_count; column++) {
		double whole = 1;

		for (uint32_t i = 0; i < tree->count; i++)
			whole += fabs((double)path_weights(tree, i)[column]);
		for (uint32_t i = 0; i < tree->count; i++)
			shares[i] += (float)(fabs((double)path_weights(tree, i)[column]) / whole);
	}
	for (uint32_t i = 0; i < tree->cursor_count; i++)
		shares[tree->cursors[i]] = INFINITY;
	for (uint32_t i = tree->count - 1; i > 0; i--)
		shares[tree->paths[i].parent] += shares[i];

	g_autofree float *sorted = g_memdup2(shares, tree->count * sizeof(*shares));

	qsort(sorted, tree->count, sizeof(*sorted), compare_floats);
	for (uint32_t i = 1; i < tree->count; i++)
		is_heavy[i] = shares[i] > fminf(sorted[tree->count - count], FLT_MAX);
	g_free(shares);
	return is_heavy;
}

/* Shrinks the tree to half its limit. */
static void prune(struct path_tree *tree)
{
	bool *stays = path_tree_heaviest(tree, (MIN(tree->count, tree->limit) + 1) / 2);

	rebuild(tree, stays);
	g_free(stays);
	tree->pruned = true;
	/* The paths of open calls cannot be pruned, and may exceed the limit by themselves. */
	tree->limit = MAX(tree->limit, tree->count + tree->count / 2);
}

static bool takes_trace(const struct path_column *column, const struct thread *thread)
{
	uint32_t trace = thread->process->trace->index;

	return trace >= column->first_trace && trace < column->end_trace;
}

static bool is_too_large_for_threads(const struct path_tree *tree)
{
	return tree->count > tree->limit / 4;
}

static void begin_thread(struct consumer *consumer, struct thread *thread)
{
	struct path_tree *tree = (struct path_tree *)consumer;

	tree->masked_columns = 0;
	for (uint32_t i = 0; i < tree->column_count; i++) {
		const struct path_column *column = &tree->columns[i];

		tree->time_masks[i] =
			-(takes_trace(column, thread) && column->measure == MEASURE_TIME);
		tree->call_masks[i] =
			-(takes_trace(column, thread) && column->measure == MEASURE_CALLS);
		if (tree->time_masks[i] || tree->call_masks[i])
			tree->masked_columns = i + 1;
	}
	if (thread->index >= tree->cursor_count) {
		tree->cursors = g_renew(uint32_t, tree->cursors, 2 * thread->index + 1);
		while (tree->cursor_count < 2 * thread->index + 1)
			tree->cursors[tree->cursor_count++] = 0;
	}
	if (tree->thread_roots && !tree->cursors[thread->index])
		tree->cursors[thread->index] =
			look_up(tree, 0,
				thread_roots_add(tree->thread_roots, thread,
						 is_too_large_for_threads(tree)));
}

void path_tree_enter_slowly(struct path_tree *tree, const struct thread *thread,
			    const struct call *call)
{
	uint32_t *cursor = &tree->cursors[thread->index];

	if (tree->count + 1 >= tree->limit)
		prune(tree);
	if (call->depth < tree->max_depth) {
		*cursor = look_up(tree, *cursor, call->function);
	} else if (call->depth == tree->max_depth) {
		*cursor = look_up(tree, *cursor, &deeper_calls);
		tree->flattened = true;
	}
}

void path_tree_leave_slowly(struct path_tree *tree, const struct thread *thread,
			    const struct call *call)
{
	uint32_t *cursor = &tree->cursors[thread->index];
	uint32_t path = *cursor;
	char buffer[CAPTION_TEXT_BYTES];

	if (call->depth <= tree->max_depth)
		*cursor = tree->paths[path].parent;
	if (call->depth >= tree->max_depth)
		path = look_up(tree, path, call->function);
	for (uint32_t i = 0; i < tree->column_count; i++)
		if (takes_trace(&tree->columns[i], thread))
			path_weights(tree, path)[i] += call_self(call, tree->columns[i].measure);
	if (call_self(call, AMOUNT_WAITED))
		idle_time_add(waits_at(tree, path), thread, call, false);
	if ((call->flags & CALL_CAPTIONED) && wants_caption(&tree->paths[path], call->total_ns))
		add_caption(&tree->paths[path], call->total_ns, call_caption(call, buffer));
}

static inline void enter(struct consumer *consumer, struct thread *thread, struct call *call)
{
	path_tree_enter((struct path_tree *)consumer, thread, call);
}

static inline void leave(struct consumer *consumer, struct thread *thread, struct call *call)
{
	path_tree_leave((struct path_tree *)consumer, thread, call);
}

static void take_plain(struct consumer *consumer, struct plain_records *records)
{
	plain_records_take(records, consumer, enter, leave);
}

static struct consumer *clone_consumer(const struct consumer *self)
{
	const struct path_tree *tree = (const struct path_tree *)self;
	struct path_tree *clone = path_tree_new(tree->columns, tree->column_count, tree->max_depth);

	if (tree->thread_roots)
		path_tree_part_threads(clone);
	return &clone->consumer;
}

static uint32_t add_path(struct path_tree *into, uint32_t parent, const struct function *function,
			 const struct path_tree *from, uint32_t path)
{
	uint32_t to = look_up(into, parent, function);

	add_captions(&into->paths[to], &from->paths[path]);
	add_weights(into, to, path_weights(from, path));
	return to;
}

/* What a function of a shard's tree becomes in the tree that the shard is merged into. */
static const struct function *merged_function(const struct path_tree *into, const struct path *path)
{
	if (into->thread_roots && !path->parent)
		return thread_root_merged(path->function);
	return path->function == &deeper_calls ? &deeper_calls : path->function->merged_into;
}

static void merge(struct consumer *self, struct consumer *clone, const struct run *shard)
{
	struct path_tree *into = (struct path_tree *)self, *from = (struct path_tree *)clone;
	uint32_t *moved_to = g_new0(uint32_t, from->count);

	(void)shard;
	if (from->thread_roots)
		thread_roots_merge(into->thread_roots, g_steal_pointer(&from->thread_roots),
				   is_too_large_for_threads(into));
	for (uint32_t i = 1; i < from->count; i++) {
		const struct path *path = &from->paths[i];

		moved_to[i] = add_path(into, moved_to[path->parent], merged_function(into, path),
				       from, i);
		if (from->waits && from->waits[i])
			idle_time_merge(waits_at(into, moved_to[i]), &from->waits[i]);
	}
	into->flattened |= from->flattened;
	into->pruned |= from->pruned;
	g_free(moved_to);
	path_tree_free(from);
	if (into->count >= into->limit)
		prune(into);
}

struct path_tree *path_tree_new(const struct path_column *columns, uint32_t column_count,
				uint32_t max_depth)
{
	struct path_tree *tree = g_new(struct path_tree, 1);

	*tree = (struct path_tree){
		.consumer = { .begin_thread = begin_thread,
			      .enter = enter,
			      .leave = leave,
			      .take_plain = take_plain,
			      .clone = clone_consumer,
			      .merge = merge,
			      .takes_sums = true,
			      .takes_parts = true },
		.limit = PATH_DEFAULT_LIMIT,
		.max_depth = max_depth,
		.column_count = column_count,
		.capacity = 512,
	};
	memcpy(tree->columns, columns, column_count * sizeof(*columns));
	grow(tree);
	append(tree, 0, NULL);
	return tree;
}

struct path_tree *path_tree_of_measures(uint32_t max_depth)
{
	struct path_column columns[MEASURE_COUNT];

	for (int measure = 0; measure < MEASURE_COUNT; measure++)
		columns[measure] = PATH_COLUMN(measure);
	return path_tree_new(columns, MEASURE_COUNT, max_depth);
}

void path_tree_part_threads(struct path_tree *tree)
{
	tree->thread_roots = thread_roots_new();
}

struct path_tree *path_tree_join_threads(const struct path_tree *tree, uint32_t *moved_to)
{
	struct path_tree *joined =
		path_tree_new(tree->columns, tree->column_count, tree->max_depth);

	for (uint32_t i = 1; i < tree->count; i++) {
		const struct path *path = &tree->paths[i];

		if (path->parent) {
			moved_to[i] =
				add_path(joined, moved_to[path->parent], path->function, tree, i);
		} else {
			moved_to[i] = 0;
			add_weights(joined, 0, path_weights(tree, i));
		}
	}
	return joined;
}

/* A play can take more time from a path than it has, as when pruning gave that to its caller. */
static void pass_deficits_up(struct path_tree *tree, uint32_t column)
{
	for (uint32_t i = tree->count - 1; i > 0; i--) {
		int64_t *weight = &path_weights(tree, i)[column];

		if (*weight < 0 && tree->paths[i].parent)
			path_weights(tree, tree->paths[i].parent)[column] += *weight;
		*weight = MAX(*weight, 0);
	}
}

static void leave_out_idle(struct path_tree *tree, struct run *run)
{
	uint64_t left_out_ns = 0;

	for (uint32_t i = 1; i < tree->count; i++) {
		for (uint32_t at = 0; at < tree->column_count; at++) {
			const struct path_column *column = &tree->columns[at];

			if (column->measure == MEASURE_TIME || column->measure == MEASURE_BLOCKED)
				path_weights(tree, i)[at] -=
					idle_time_sum(tree->waits[i], column->first_trace,
						      column->end_trace)
						.self_ns;
		}
		left_out_ns += idle_time_take(&tree->waits[i]).self_ns;
	}
	idle_time_note(run, left_out_ns);
}

void path_tree_finish(struct path_tree *tree, struct run *run)
{
	rebuild(tree, NULL);
	if (tree->thread_roots)
		thread_roots_finish(tree->thread_roots);
	if (tree->waits && run->gathers_idle)
		leave_out_idle(tree, run);
	for (uint32_t column = 0; column < tree->column_count; column++)
		if (1U << tree->columns[column].measure & (1U << MEASURE_TIME | CPU_MEASURES))
			pass_deficits_up(tree, column);
	if (tree->flattened)
		run_warn(run, "calls more than %s deep are summed by function, under %s",
			 units_count(tree->max_depth).text, deeper_calls.name);
	if (tree->pruned)
		run_warn(run,
			 "there are over %s call paths: the lightest are merged into their callers "
			 "(--inside and --depth choose fewer)",
			 units_count(tree->limit).text);
}

void path_tree_free(struct path_tree *tree)
{
	for (uint32_t i = 0; i < tree->count; i++)
		free_captions(tree->paths[i].captions);
	for (uint32_t i = 0; tree->waits && i < tree->count; i++)
		g_clear_pointer(&tree->waits[i], g_hash_table_unref);
	g_free(tree->waits);
	g_free(tree->paths);
	g_free(tree->weights);
	g_free(tree->slots);
	g_free(tree->cursors);
	g_clear_pointer(&tree->thread_roots, g_ptr_array_unref);
	g_free(tree);
}
