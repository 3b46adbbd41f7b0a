/*
 * Adds up every measure by call path, and tells the sites of a function apart. It feeds a path
 * tree, in which a made-up function stands for each site.
 */
#ifndef CTRACE_SITE_TREE_H
#define CTRACE_SITE_TREE_H

#include "converters/analysis/path_tree.h"

struct site_tree {
	struct consumer consumer;
	struct path_tree *paths; /* each measure is the column of its number */
	GPtrArray *stand_ins;    /* by the index of the site; some are NULL */
};

struct site_tree *site_tree_new(uint32_t max_depth);
void site_tree_free(struct site_tree *tree);

/* The last site of a path other than the root. NULL for the frame that holds the deeper calls. */
const struct site *site_tree_site(const struct site_tree *tree, uint32_t path);

/* The function that the path ends in, after reading. */
const struct function *site_tree_function(const struct site_tree *tree, uint32_t path);

#endif
