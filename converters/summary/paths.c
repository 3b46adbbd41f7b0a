#include "converters/summary/paths.h"

#include "converters/summary/allocate.h"

enum {
	FIRST_SLOTS = 256,
	SLOTS_PER_PATH = 4, /* at least half of that is kept */
};

struct path *paths_append(struct paths *paths)
{
	return must_append(&paths->all, &paths->count, sizeof *paths->all);
}

void paths_index(struct paths *paths)
{
	size_t size = FIRST_SLOTS;

	if (!paths->count)
		paths_append(paths);
	while (size < (size_t)paths->count * SLOTS_PER_PATH)
		size *= 2;
	free(paths->slots);
	paths->slots = must_have(calloc(size, sizeof *paths->slots));
	paths->mask = size - 1;
	for (uint32_t i = 1; i < paths->count; i++)
		*paths_slot(paths, path_key_parent(&paths->all[i]), paths->all[i].function) = i;
}

void paths_clear(struct paths *paths)
{
	free(paths->all);
	free(paths->slots);
}

static uint32_t add(struct paths *paths, struct path path)
{
	uint32_t index = paths->count;

	if (index >= SUMMARY_MAX_PATHS) {
		paths->has_overflowed = true;
		return 0;
	}
	if (index > paths->mask / 2)
		paths_index(paths);
	*paths_append(paths) = path;
	*paths_slot(paths, path_key_parent(&path), path.function) = index;
	return index;
}

/* The innermost path of the function at or above `path`, or 0. */
static uint32_t innermost_of(const struct path *all, uint32_t path, uint32_t function)
{
	while (path && all[path].function != function)
		path = all[path].parent;
	return path;
}

/*
 * A recursive call reuses the path of its function's outer call, unless some function has joined
 * the path since then. Returns that path, or 0.
 */
static uint32_t ancestor_to_fold_to(const struct path *all, uint32_t parent, uint32_t function)
{
	uint32_t ancestor = innermost_of(all, parent, function);

	for (uint32_t path = parent; ancestor && path != ancestor; path = all[path].parent)
		if (!innermost_of(all, ancestor, all[path].function))
			return 0;
	return ancestor;
}

static uint32_t detached_root(struct paths *paths, uint32_t function)
{
	uint32_t root = *paths_slot(paths, DETACHED_PARENT, function);

	return root ? root
		    : add(paths, (struct path){ .function = function, .flags = PATH_DETACHED });
}

/* Once the paths are full, they grow only by one for each function and one for each arc. */
uint32_t paths_extend(struct paths *paths, uint32_t parent, uint32_t function, bool may_fold)
{
	if (paths->count < SUMMARY_MAX_FULL_PATHS)
		return add(paths, (struct path){ parent, function,
						 .folds_to = may_fold ? ancestor_to_fold_to(
										paths->all, parent,
										function)
								      : 0 });

	uint32_t caller = parent ? detached_root(paths, paths->all[parent].function) : 0;
	uint32_t arc = *paths_slot(paths, caller, function);

	return arc ? arc
		   : add(paths, (struct path){ caller, function,
					       .folds_to = detached_root(paths, function) });
}
