/* Filling a tsearch() tree with copies. */
#ifndef CTRACE_SEARCH_TREE_H
#define CTRACE_SEARCH_TREE_H

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* `key` must not be in the tree yet. Returns the copy, or NULL when out of memory. */
static inline void *add_copy(const void *key, size_t size, void **tree, __compar_fn_t compare)
{
	void *copy = malloc(size);

	if (copy && tsearch(memcpy(copy, key, size), tree, compare))
		return copy;
	free(copy);
	return NULL;
}

/* Returns the tree's copy of `key`, or NULL. */
static inline void *find_copy(const void *key, void *const *tree, __compar_fn_t compare)
{
	void **node = tfind(key, tree, compare);

	return node ? *node : NULL;
}

#endif
