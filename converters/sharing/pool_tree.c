#include "converters/sharing/pool_tree.h"

#include "common/base/array.h"

enum {
	LARGE_TREE_PATHS = 1 << 16,
	FULL_TREE_PATHS = 1 << 18,
	MAX_PATHS = 1 << 20, /* but for one on each arc, and those that counts need */
	MAX_FOLDED_CALLS = 64,
	MAX_CHAINS = 1 << 20
};

struct pool_tree *pool_tree_new(struct arc_graph *graph, unsigned stretch)
{
	struct pool_tree *tree = malloc(sizeof *tree);

	if (!tree)
		return NULL;
	*tree = (struct pool_tree){ .graph = graph,
				    .stretch = stretch,
				    .paths = calloc(1, sizeof *tree->paths),
				    .chains = calloc(1, sizeof *tree->chains),
				    .path_count = 1,
				    .chain_count = 1 };
	if (tree->paths && tree->chains)
		return tree;
	pool_tree_free(tree);
	return NULL;
}

void pool_tree_free(struct pool_tree *tree)
{
	if (!tree)
		return;
	free(tree->paths);
	free(tree->chains);
	free(tree->path_by_site.slots);
	free(tree->path_by_function.slots);
	free(tree->first_path_by_arc.slots);
	free(tree->chain_by_leaf.slots);
	free(tree);
}

static struct function *function_of(const struct pool_tree *tree, uint32_t path)
{
	return tree->graph->vertices[tree->paths[path].vertex].function;
}

uint32_t pool_tree_exact_child(struct pool_tree *tree, uint32_t parent, const struct site *site)
{
	uint32_t child = index_map_find(&tree->path_by_site, parent, site->index);

	if (child)
		return child;

	uint32_t arc = arc_graph_arc(tree->graph, function_of(tree, parent), site);

	child = tree->path_count;
	if (!arc || !array_make_room(&tree->paths, child, sizeof *tree->paths)) {
		tree->lacked_memory = true;
		return NO_PATH;
	}
	tree->paths[tree->path_count++] = (struct pool_path){
		.parent = parent, .arc = arc, .vertex = tree->graph->arcs[arc].callee
	};
	tree->lacked_memory |=
		!index_map_add(&tree->first_path_by_arc, 0, arc, child) ||
		!index_map_add(&tree->path_by_site, parent, site->index, child) ||
		!index_map_add(&tree->path_by_function, parent, site->function->index, child);
	return child;
}

/* Returns 0 if the tree is full and has no such path. */
static uint32_t child_with_room(struct pool_tree *tree, uint32_t parent, const struct site *site)
{
	uint32_t child = index_map_find(&tree->path_by_site, parent, site->index);

	if (!child && tree->path_count >= LARGE_TREE_PATHS)
		child = index_map_find(&tree->path_by_function, parent, site->function->index);
	if (!child && tree->path_count < FULL_TREE_PATHS)
		child = pool_tree_exact_child(tree, parent, site);
	tree->was_full |= !child;
	return child;
}

uint32_t pool_tree_child(struct pool_tree *tree, uint32_t parent, const struct site *site)
{
	uint32_t child = child_with_room(tree, parent, site);

	if (!child)
		child = index_map_find(&tree->first_path_by_arc, 0,
				       arc_graph_arc(tree->graph, function_of(tree, parent), site));
	return child ? child : pool_tree_exact_child(tree, parent, site);
}

uint32_t pool_tree_child_under(struct pool_tree *tree, uint32_t owner, uint32_t parent,
			       const struct site *site)
{
	uint32_t child = child_with_room(tree, parent, site);

	if (child)
		return child;
	for (uint32_t path = parent, i = 0; i < MAX_FOLDED_CALLS;
	     path = tree->paths[path].parent, i++) {
		if (function_of(tree, path) == site->function)
			return path;
		if (path == owner)
			break;
	}
	return tree->path_count < MAX_PATHS ? pool_tree_exact_child(tree, parent, site) : NO_PATH;
}

/* Returns 0 if there is no room. */
static uint32_t add_chain(struct pool_tree *tree, uint32_t owner, uint32_t leaf)
{
	uint32_t chain = tree->chain_count;

	if (chain == MAX_CHAINS) {
		tree->was_full = true;
		return 0;
	}
	if (!array_make_room(&tree->chains, chain, sizeof *tree->chains) ||
	    !index_map_add(&tree->chain_by_leaf, owner, leaf, chain)) {
		tree->lacked_memory = true;
		return 0;
	}
	tree->chains[chain] =
		(struct sampled_chain){ owner, leaf, .next = tree->paths[owner].first_chain };
	return tree->paths[owner].first_chain = tree->chain_count++;
}

uint32_t pool_tree_add_samples(struct pool_tree *tree, uint32_t owner, uint32_t leaf,
			       uint64_t samples, double weight_ns)
{
	uint32_t chain =
		index_map_find(&tree->chain_by_leaf, owner, leaf) ?: add_chain(tree, owner, leaf);

	if (!chain)
		return 0;
	tree->chains[chain].weight_ns += weight_ns;
	tree->paths[leaf].samples += samples;
	tree->samples += samples;
	tree->sampled_ns += weight_ns;
	return chain;
}

/* Returns where each path now lies, or NULL when out of memory. */
static uint32_t *merge_paths(struct pool_tree *into, const struct pool_tree *from)
{
	uint32_t *moved_to = calloc(from->path_count, sizeof *moved_to);

	for (uint32_t i = 0; moved_to && i < from->path_count; i++) {
		const struct pool_path *path = &from->paths[i];

		if (i)
			moved_to[i] = pool_tree_child(into, moved_to[path->parent],
						      path_site(from, i)->merged_into);
		if (moved_to[i] == NO_PATH) {
			free(moved_to);
			return NULL;
		}
		pool_add(&into->paths[moved_to[i]].pool, &path->pool);
		into->paths[moved_to[i]].pieces += path->pieces;
		into->paths[moved_to[i]].samples += path->samples;
	}
	return moved_to;
}

static bool lies_under(const struct pool_tree *tree, uint32_t path, uint32_t owner)
{
	while (path > owner)
		path = tree->paths[path].parent;
	return path == owner;
}

void pool_tree_merge(struct pool_tree *into, const struct pool_tree *from)
{
	uint32_t *moved_to = merge_paths(into, from);
	double sampled_ns = into->sampled_ns + from->sampled_ns;

	for (uint32_t i = 1; moved_to && i < from->chain_count; i++) {
		const struct sampled_chain *chain = &from->chains[i];
		uint32_t owner = moved_to[chain->owner], leaf = moved_to[chain->leaf];

		/* A full tree may have put the leaf on another path of its arc. */
		pool_tree_add_samples(into, owner,
				      !into->was_full || lies_under(into, leaf, owner) ? leaf
										       : owner,
				      0, chain->weight_ns);
	}
	into->samples += from->samples;
	into->sampled_ns = sampled_ns;
	into->was_full |= from->was_full;
	into->lacked_memory |= from->lacked_memory || !moved_to;
	free(moved_to);
}
