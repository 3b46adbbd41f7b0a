/* The call paths of one process, with their sums. Their number is bounded. */
#ifndef CTRACE_SUMMARY_PATHS_H
#define CTRACE_SUMMARY_PATHS_H

#include <stdbool.h>

#include "common/format/summary_format.h"
#include "converters/model/run.h"

/*
 * A path's parent comes before it. Path 0 stands for being outside all calls.
 *
 * A path with `folds_to` only counts its calls and their arc. Their time and their callees go to
 * the path `folds_to`, an earlier one of the same function. That is either a detached root, or an
 * ancestor with the same set of functions above it, so that totals stay right.
 */
struct path {
	uint32_t parent;
	uint32_t function;
	uint32_t folds_to; /* or 0 */
	uint32_t flags;    /* enum summary_path_flag */
	int64_t sums[SUM_COUNT];
};

struct paths {
	struct path *all;
	uint32_t count;
	uint32_t mask;   /* of an index in `slots` */
	uint32_t *slots; /* a hash table of paths, by parent and function; 0 is empty */
	bool has_overflowed;
};

/* Adds a path as it is, for loading. Call paths_index() before a lookup. */
struct path *paths_append(struct paths *paths);
void paths_index(struct paths *paths);
void paths_clear(struct paths *paths);

/* No path has this parent, so it is the key of the detached roots. */
#define DETACHED_PARENT UINT32_MAX

static inline uint32_t path_key_parent(const struct path *path)
{
	return path->flags & PATH_DETACHED ? DETACHED_PARENT : path->parent;
}

/* The slot that has the path, or the empty one where it belongs. */
static inline uint32_t *paths_slot(const struct paths *paths, uint32_t parent, uint32_t function)
{
	uint32_t at = ((uint64_t)parent << 32 | function) * 0x9e3779b97f4a7c15 >> 40;

	for (;; at++) {
		uint32_t *slot = &paths->slots[at & paths->mask];
		const struct path *path = &paths->all[*slot];

		if (!*slot || (path->function == function && path_key_parent(path) == parent))
			return slot;
	}
}

/* For paths_find(). Returns 0 and sets has_overflowed if there is no room at all. */
uint32_t paths_extend(struct paths *paths, uint32_t parent, uint32_t function, bool may_fold);

/*
 * The path that counts the calls of `function` from `parent`. It may move `all`. A library call is
 * never folded, so that --no-library-calls can give its callbacks to the right caller.
 */
static inline uint32_t paths_find(struct paths *paths, uint32_t parent,
				  const struct function *function)
{
	uint32_t found = *paths_slot(paths, parent, function->index);

	return found ? found
		     : paths_extend(paths, parent, function->index,
				    !(function->flags & FUNCTION_LIBRARY));
}

#endif
