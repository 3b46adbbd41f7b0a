/* One thread's call paths in one stretch of time: what was measured on each, and what it gains. */
#ifndef CTRACE_POOL_TREE_H
#define CTRACE_POOL_TREE_H

#include "converters/model/schedule.h"
#include "converters/sharing/arc_graph.h"

#define NO_PATH UINT32_MAX

/* The part of a path's self time in which counted calls may have run. */
struct pool {
	uint64_t time_ns; /* corrected */
	uint64_t raw_ns;  /* with the probes' cost, but without the recorder's pauses */
	uint64_t work;    /* in units */
	uint64_t work_ns; /* what was taken out for them */
	struct time_split split;
};

static inline void pool_add(struct pool *sum, const struct pool *more)
{
	sum->time_ns += more->time_ns;
	sum->raw_ns += more->raw_ns;
	sum->work += more->work;
	sum->work_ns += more->work_ns;
	sum->split.running_ns += more->split.running_ns;
	sum->split.blocked_ns += more->split.blocked_ns;
	sum->split.preempted_ns += more->split.preempted_ns;
}

/* Path 0 is the root, outside all calls. Each other path comes after its parent. */
struct pool_path {
	uint32_t parent;
	uint32_t arc;
	uint32_t vertex;
	uint32_t first_chain; /* of those that were sampled in its pool */
	struct pool pool;
	uint64_t pieces;
	uint64_t samples; /* that found it innermost */

	/* What the play will say. self_ns and self_split are signed. */
	uint64_t count;
	uint64_t self_ns;
	uint64_t total_ns;
	uint64_t cost_ns;
	struct time_split self_split;
};

/* The samples in one pool that found the same counted calls. Chain 0 is unused, and ends lists. */
struct sampled_chain {
	uint32_t owner; /* the path that has the pool */
	uint32_t leaf;  /* the innermost call's path; `owner` if its own code was running */
	uint32_t next;  /* with the same owner */
	double weight_ns;
};

struct pool_tree {
	struct arc_graph *graph;
	unsigned stretch;
	struct pool_path *paths;
	struct sampled_chain *chains;
	uint32_t path_count;
	uint32_t chain_count;
	uint64_t samples;
	double sampled_ns; /* the time that they stand for */
	struct index_map path_by_site;
	struct index_map path_by_function;
	struct index_map first_path_by_arc;
	struct index_map chain_by_leaf;
	bool was_full; /* so some time is on the wrong path */
	bool lacked_memory;
};

/* Returns NULL when out of memory. */
struct pool_tree *pool_tree_new(struct arc_graph *graph, unsigned stretch);
void pool_tree_free(struct pool_tree *tree);

/*
 * Finds or adds the path that continues `parent` with a call at `site`. NO_PATH if out of memory.
 */
uint32_t pool_tree_exact_child(struct pool_tree *tree, uint32_t parent, const struct site *site);

/*
 * The next two bound the memory. A large tree gives the path of another site of that function,
 * since recursion from two sites doubles the paths at each level.
 */

/* For an open call. A full tree gives the arc's first path. NO_PATH if out of memory. */
uint32_t pool_tree_child(struct pool_tree *tree, uint32_t parent, const struct site *site);

/*
 * For a call that gets time from `owner`, so the result is `owner` or lies under it. A full tree
 * folds recursion. Returns NO_PATH if even that leaves no room.
 */
uint32_t pool_tree_child_under(struct pool_tree *tree, uint32_t owner, uint32_t parent,
			       const struct site *site);

/*
 * Adds `samples` that stand for `weight_ns` in all. `leaf` is `owner`, or lies under it. Returns
 * their chain, or 0 if there is no room.
 */
uint32_t pool_tree_add_samples(struct pool_tree *tree, uint32_t owner, uint32_t leaf,
			       uint64_t samples, double weight_ns);

/* Adds what was measured in a shard's tree, once that shard has been merged. */
void pool_tree_merge(struct pool_tree *into, const struct pool_tree *from);

static inline const struct site *path_site(const struct pool_tree *tree, uint32_t path)
{
	return tree->graph->arcs[tree->paths[path].arc].site;
}

/* The mean time that a sample stands for; 0 if there is none. */
static inline double pool_tree_interval_ns(const struct pool_tree *tree)
{
	return tree->samples ? tree->sampled_ns / (double)tree->samples : 0;
}

#endif
