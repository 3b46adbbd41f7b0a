/*
 * The PathData of assets/page/data.js: the heaviest call paths, with their sums for the whole run
 * and for single threads. What a left-out path has is the *rest* of its nearest listed caller.
 */
#include "converters/analysis/thread_roots.h"
#include "converters/writers/html/column.h"
#include "converters/writers/html/page_parts.h"
#include "converters/writers/html/page_texts.h"

enum {
	MOST_CAPTION_BYTES = 1500000,
	/* These two are divided by the number of measures. */
	MOST_SUMS = 160000,
	MOST_SUMS_OF_THREADS = 240000
};

struct listing {
	const struct overview *overview;
	uint32_t *numbers; /* by path of overview.tree: its own, or its nearest listed caller's */
	bool *is_listed;
	uint32_t count;
};

struct path_sums {
	int64_t self[MEASURE_COUNT], rest[MEASURE_COUNT];
};

static void add_sums(const struct listing *listing, GTree *sums, uint32_t path,
		     const int64_t *weights)
{
	void *number = GUINT_TO_POINTER(listing->numbers[path]);
	struct path_sums *of = g_tree_lookup(sums, number);

	if (!of)
		g_tree_insert(sums, number, of = g_new0(struct path_sums, 1));
	for (int measure = 0; measure < MEASURE_COUNT; measure++)
		(listing->is_listed[path] ? of->self : of->rest)[measure] += weights[measure];
}

static int compare_numbers(const void *a, const void *b, void *unused)
{
	(void)unused;
	return (a > b) - (a < b);
}

static GTree *new_sums(void)
{
	return g_tree_new_full(compare_numbers, NULL, NULL, g_free);
}

static void write_sums(struct json *json, GTree *sums, unsigned measures)
{
	struct column column = { 0 };

	for (GTreeNode *node = g_tree_node_first(sums); node; node = g_tree_node_next(node)) {
		const struct path_sums *of = g_tree_node_value(node);

		column_add_step(&column, GPOINTER_TO_UINT(g_tree_node_key(node)));
		for (int measure = 0; measure < MEASURE_COUNT; measure++) {
			if (measures & 1U << measure) {
				column_add(&column, of->self[measure]);
				column_add(&column, of->rest[measure]);
			}
		}
	}
	column_write(json, "sums", &column);
}

static void write_captions(struct json *json, GHashTable *texts, const struct listing *listing)
{
	const struct path_tree *tree = listing->overview->tree;
	g_autoptr(GArray) offers = g_array_new(FALSE, FALSE, sizeof(struct caption_offer));
	struct column column = { 0 };

	for (uint32_t i = 1; i < tree->count; i++) {
		const struct path_captions *of =
			listing->is_listed[i] ? tree->paths[i].captions : NULL;

		for (uint32_t at = 0; of && at < of->count; at++)
			g_array_append_vals(offers,
					    &(struct caption_offer){ of->longest[at].total_ns,
								     of->longest[at].text },
					    1);
	}
	page_texts_admit(texts, offers, MOST_CAPTION_BYTES);
	for (uint32_t i = 1; i < tree->count; i++) {
		const struct path_captions *of =
			listing->is_listed[i] ? tree->paths[i].captions : NULL;

		/* A path's list ends at the first that is missing, so that it has the longest. */
		for (uint32_t at = 0;
		     of && at < of->count && g_hash_table_contains(texts, of->longest[at].text);
		     at++) {
			column_add_step(&column, listing->numbers[i]);
			column_add(&column, of->longest[at].total_ns);
			column_add(&column, page_text_number(texts, of->longest[at].text));
		}
	}
	column_write(json, "captions", &column);
}

/* A function's id is its index in the run. The frame "[deeper calls]" comes after them all. */
static uint32_t function_id(const struct run *run, const struct function *function)
{
	return MIN(function->merged->index, run->function_count);
}

static void write_whole(struct json *json, struct listing *listing)
{
	const struct path_tree *tree = listing->overview->tree;
	const struct run *run = listing->overview->run;
	g_autoptr(GTree) sums = new_sums();
	struct column links = { 0 };

	listing->is_listed[0] = true;
	add_sums(listing, sums, 0, path_weights(tree, 0));
	for (uint32_t i = 1; i < tree->count; i++) {
		uint32_t parent = listing->numbers[tree->paths[i].parent];

		listing->numbers[i] = listing->is_listed[i] ? ++listing->count : parent;
		add_sums(listing, sums, i, path_weights(tree, i));
		if (listing->is_listed[i]) {
			column_add(&links, listing->count - parent);
			column_add(&links, function_id(run, tree->paths[i].function));
		}
	}
	column_write(json, "links", &links);
	write_sums(json, sums, run->measures);
}

/* Returns the sums of each thread whose paths were all kept apart, by its index. */
static GPtrArray *sum_threads(const struct listing *listing)
{
	const struct overview *overview = listing->overview;
	const struct path_tree *tree = overview->by_thread;
	GPtrArray *sums = g_ptr_array_new_with_free_func((GDestroyNotify)g_tree_unref);
	const struct thread **owners = g_new0(const struct thread *, tree->count);

	while (sums->len < overview->run->thread_count)
		g_ptr_array_add(sums, new_sums());
	for (uint32_t i = 1; i < tree->count; i++) {
		uint32_t parent = tree->paths[i].parent;

		owners[i] = parent ? owners[parent] : thread_of_root(tree->paths[i].function);
		if (owners[i])
			add_sums(listing, sums->pdata[owners[i]->index], overview->joined_paths[i],
				 path_weights(tree, i));
	}
	g_free(owners);
	return sums;
}

static void write_threads(struct json *json, const struct listing *listing)
{
	const struct run *run = listing->overview->run;
	int left = MOST_SUMS_OF_THREADS / __builtin_popcount(run->measures);

	if (run->sampled || run->thread_count < 2)
		return;

	g_autoptr(GPtrArray) sums = sum_threads(listing);

	for (uint32_t i = 0; i < sums->len; i++) {
		int count = g_tree_nnodes(sums->pdata[i]);

		if (!count || count > left)
			continue;
		left -= count;
		json_line(json);
		json_begin_object(json, NULL);
		page_write_thread_key(json, run->threads[i]);
		write_sums(json, sums->pdata[i], run->measures);
		json_end_object(json);
	}
}

void page_write_paths(struct json *json, GHashTable *texts, const struct overview *overview)
{
	const struct path_tree *tree = overview->tree;
	g_autofree uint32_t *numbers = g_new0(uint32_t, tree->count);
	g_autofree bool *is_listed =
		path_tree_heaviest(tree, MOST_SUMS / __builtin_popcount(overview->run->measures));
	struct listing listing = { overview, numbers, is_listed, 0 };

	json_begin_object(json, "paths");
	json_unsigned(json, "deeperCalls", overview->run->function_count);
	json_bool(json, "merged", overview->by_thread->flattened || overview->by_thread->pruned);
	write_whole(json, &listing);
	write_captions(json, texts, &listing);
	json_begin_array(json, "threads");
	write_threads(json, &listing);
	json_end_array(json);
	json_end_object(json);
}
