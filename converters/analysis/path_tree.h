/*
 * Adds up calls by their path from the root, over all threads. The tree's size is bounded: paths
 * deeper than `max_depth` are flattened, and when there are too many paths, the lightest are merged
 * into their callers.
 */
#ifndef CTRACE_PATH_TREE_H
#define CTRACE_PATH_TREE_H

#include <glib.h>

#include "converters/model/call.h"

/* One weight of each path: a measure, over the traces from `first_trace` to before `end_trace`. */
struct path_column {
	enum measure measure;
	uint32_t first_trace;
	uint32_t end_trace;
};

#define PATH_COLUMN(of) ((struct path_column){ .measure = (of), .end_trace = UINT32_MAX })

enum {
	PATH_CAPTIONS = 5,
	PATH_RECENT_BITS = 14,
	PATH_DEFAULT_LIMIT = 1 << 20
};

/* The different captions of a path's longest calls, longest first. */
struct path_captions {
	uint32_t count;
	struct path_caption {
		uint64_t total_ns;
		char *text;
	} longest[PATH_CAPTIONS];
};

struct path {
	const struct function *function; /* NULL for the root, which is path 0 */
	struct path_captions *captions;  /* or NULL */
	uint32_t parent;                 /* the index of an earlier path */
};

struct path_tree {
	struct consumer consumer; /* leaves thread.data and call.data alone */
	struct path *paths;
	int64_t *weights; /* see path_weights() */
	uint32_t count;
	uint32_t limit; /* on `count`; may be set before reading */
	uint32_t max_depth;
	uint32_t column_count;
	struct path_column columns[MEASURE_COUNT];

	uint32_t capacity;
	uint32_t *slots;    /* a hash table of paths, twice the capacity */
	uint32_t *cursors;  /* each thread's path */
	GHashTable **waits; /* by path, as idle_time.h has them; NULL until there is a wait */
	uint32_t cursor_count;
	/* For the trace being read: all bits are set in the columns that take time, or calls. */
	int64_t time_masks[MEASURE_COUNT];
	int64_t call_masks[MEASURE_COUNT];
	uint32_t masked_columns; /* the masks of all later columns are 0 */
	GPtrArray *thread_roots; /* see path_tree_part_threads() */
	bool flattened;
	bool pruned;
	uint32_t recent[1 << PATH_RECENT_BITS]; /* a cache of paths, by hash */
};

struct path_tree *path_tree_new(const struct path_column *columns, uint32_t column_count,
				uint32_t max_depth);
void path_tree_free(struct path_tree *tree);

/* A tree in which each measure is the column of its number. */
struct path_tree *path_tree_of_measures(uint32_t max_depth);

/* After reading: joins the builds of each function, and warns if paths were flattened or pruned. */
void path_tree_finish(struct path_tree *tree, struct run *run);

/* Before reading: makes the root's children stand for threads; see thread_roots.h. */
void path_tree_part_threads(struct path_tree *tree);

/* Makes an ordinary tree of a finished one of that kind. `moved_to` gets each path's new index. */
struct path_tree *path_tree_join_threads(const struct path_tree *tree, uint32_t *moved_to);

/* By path: whether it is among the `count` heaviest, as its callers then are; to g_free(). */
bool *path_tree_heaviest(const struct path_tree *tree, uint32_t count);

/* Finds or adds a path, for users that only number paths. Returns 0 if the tree is full. */
uint32_t path_tree_child(struct path_tree *tree, uint32_t parent, const struct function *function);

/* The same for an open call and its callers. A full tree gives as much of the path as it has. */
uint32_t path_tree_path_of(struct path_tree *tree, const struct call *call);

/* The path's own weight in each column, without its callees'. */
static inline int64_t *path_weights(const struct path_tree *tree, uint32_t path)
{
	return tree->weights + (size_t)path * tree->column_count;
}

static inline uint64_t path_hash(uint32_t parent, const struct function *function)
{
	return ((uintptr_t)function + ((uint64_t)parent << 24)) * 0x9e3779b97f4a7c15;
}

static inline uint32_t *path_tree_recent(struct path_tree *tree, uint32_t parent,
					 const struct function *function)
{
	return &tree->recent[path_hash(parent, function) >> (64 - PATH_RECENT_BITS)];
}

/* The consumer's enter and leave are inline, so that a fanout's take_plain can use them. */

void path_tree_enter_slowly(struct path_tree *tree, const struct thread *thread,
			    const struct call *call);
void path_tree_leave_slowly(struct path_tree *tree, const struct thread *thread,
			    const struct call *call);

static inline void path_tree_enter(struct path_tree *tree, const struct thread *thread,
				   const struct call *call)
{
	uint32_t *cursor = &tree->cursors[thread->index];
	uint32_t recent = *path_tree_recent(tree, *cursor, call->function);

	if (tree->paths[recent].function == call->function &&
	    tree->paths[recent].parent == *cursor && call->depth < tree->max_depth)
		*cursor = recent;
	else
		path_tree_enter_slowly(tree, thread, call);
}

static inline void path_tree_leave(struct path_tree *tree, const struct thread *thread,
				   const struct call *call)
{
	uint32_t *cursor = &tree->cursors[thread->index];
	int64_t *weights = path_weights(tree, *cursor);
	int64_t self_ns = call->self_ns;

	if (call->flags || call->depth >= tree->max_depth) {
		path_tree_leave_slowly(tree, thread, call);
		return;
	}
	*cursor = tree->paths[*cursor].parent;
	for (uint32_t i = 0; i < tree->masked_columns; i++)
		weights[i] += (self_ns & tree->time_masks[i]) + (1 & tree->call_masks[i]);
}

#endif
