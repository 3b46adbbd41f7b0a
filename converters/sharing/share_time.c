/*
 * Shares out the pools by the samples. A pool is measured, so the samples decide only proportions,
 * and no time leaves the path that has the pool.
 *
 * Most paths are too short to have a sample. If they kept their time, timed functions would gain at
 * the cost of counted ones. So the small pools of one function form a group, whose samples are a
 * fair choice from all of the group's time. Each sample gets its share of that time, first from its
 * own pool and then from the pools that are left, in turn.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "converters/sharing/apportion.h"
#include "converters/sharing/play.h"

enum {
	SMALL_POOL_SAMPLES = 4, /* a pool that should expect fewer is small */
	COST_SAMPLES = 2, /* against the timer, the probes' cost counts like so many samples */
	MAX_BORROWED_CALLS = 1 << 24
};

/* However costly a function's probes seem, its samples keep this much of their weight. */
#define MIN_OWN_PART 0.1

struct function_time {
	uint32_t first_path; /* of those that have a pool or samples; or NO_PATH */
	double raw_ns;       /* what the samples give it, with the probes' cost */
	double cost_ns;
	double own_part; /* of its samples */
	double own_ns;   /* what it has of the pools after the sharing */
};

struct time_sharing {
	struct pool_tree *tree;
	struct function_time *functions; /* by vertex */
	uint32_t *next_path;             /* of the same function */
	uint64_t *unshared_ns;           /* by path: the rest of its pool */
	uint64_t *owed_ns;               /* by chain: the rest of its share */
	uint32_t *borrowed;              /* the paths of a chain, innermost first */
	uint32_t borrowed_calls;

	/* The present group. */
	uint32_t *owners;
	uint32_t *chains;
	uint32_t owner_count;
	uint32_t chain_count;
};

static struct function_time *function_of(const struct time_sharing *sharing, uint32_t path)
{
	return &sharing->functions[sharing->tree->paths[path].vertex];
}

static const struct sampled_chain *chain_at(const struct time_sharing *sharing, uint32_t place)
{
	return &sharing->tree->chains[sharing->chains[place]];
}

static void add_chains(struct time_sharing *sharing, uint32_t path)
{
	const struct pool_tree *tree = sharing->tree;

	for (uint32_t chain = tree->paths[path].first_chain; chain;
	     chain = tree->chains[chain].next)
		sharing->chains[sharing->chain_count++] = chain;
}

static bool stands_alone(const struct pool_tree *tree, uint32_t path)
{
	return tree->paths[path].first_chain &&
	       (double)tree->paths[path].pool.raw_ns >=
		       SMALL_POOL_SAMPLES * pool_tree_interval_ns(tree);
}

typedef void group_action(struct time_sharing *sharing);

static void visit_groups(struct time_sharing *sharing, uint32_t first, group_action *act)
{
	for (uint32_t path = first; path != NO_PATH; path = sharing->next_path[path]) {
		if (!stands_alone(sharing->tree, path))
			continue;
		sharing->owners[0] = path;
		sharing->owner_count = 1;
		sharing->chain_count = 0;
		add_chains(sharing, path);
		act(sharing);
	}
	sharing->owner_count = sharing->chain_count = 0;
	for (uint32_t path = first; path != NO_PATH; path = sharing->next_path[path]) {
		if (stands_alone(sharing->tree, path))
			continue;
		sharing->owners[sharing->owner_count++] = path;
		add_chains(sharing, path);
	}
	/* A group without samples borrows those of the function's large pools. */
	if (!sharing->chain_count)
		for (uint32_t path = first; path != NO_PATH; path = sharing->next_path[path])
			add_chains(sharing, path);
	if (sharing->owner_count && sharing->chain_count)
		act(sharing);
}

static void visit_all_groups(struct time_sharing *sharing, group_action *act)
{
	for (uint32_t vertex = 0; vertex < sharing->tree->graph->vertex_count; vertex++)
		visit_groups(sharing, sharing->functions[vertex].first_path, act);
}

static void add_raw_times(struct time_sharing *sharing)
{
	double raw_ns = 0, weight_ns = 0;

	for (uint32_t i = 0; i < sharing->owner_count; i++)
		raw_ns += (double)sharing->tree->paths[sharing->owners[i]].pool.raw_ns;
	for (uint32_t i = 0; i < sharing->chain_count; i++)
		weight_ns += chain_at(sharing, i)->weight_ns;
	for (uint32_t i = 0; i < sharing->chain_count; i++)
		function_of(sharing, chain_at(sharing, i)->leaf)->raw_ns +=
			raw_ns * chain_at(sharing, i)->weight_ns / weight_ns;
}

/*
 * Samples fall in the probes too, whose cost the pools no longer have. This says how much of a
 * function's samples is its own: by that cost, and by the timer samples as far as there are any.
 *
 * The timer does not see the kernel. So it may take no more away than twice the cost, and chance.
 */
static double own_part(const struct function_time *function, const struct timer_check *check,
		       double interval_ns)
{
	double cost = function->raw_ns > 0 ? function->cost_ns / function->raw_ns : 0;
	double by_cost = MAX(1 - cost, MIN_OWN_PART);

	if (check->sampled_ns <= 0 || interval_ns <= 0)
		return by_cost;

	double prior_ns = COST_SAMPLES * interval_ns;
	double by_timer = (check->timer_ns + by_cost * prior_ns) / (check->sampled_ns + prior_ns);

	return MAX(by_timer, 1 - 2 * cost - 2 * __builtin_sqrt(interval_ns / check->sampled_ns));
}

static void find_own_parts(struct time_sharing *sharing)
{
	const struct pool_tree *tree = sharing->tree;

	for (uint32_t i = 0; i < tree->graph->vertex_count; i++)
		sharing->functions[i].own_part = own_part(
			&sharing->functions[i], &tree->graph->vertices[i].checks[tree->stretch],
			pool_tree_interval_ns(tree));
}

static double corrected_weight(const struct time_sharing *sharing,
			       const struct sampled_chain *chain)
{
	return chain->weight_ns * function_of(sharing, chain->leaf)->own_part;
}

/* The path that the chain's calls make under another owner, or as much of it as has room. */
static uint32_t borrow(struct time_sharing *sharing, const struct sampled_chain *chain,
		       uint32_t owner)
{
	struct pool_tree *tree = sharing->tree;
	uint32_t length = 0;

	if (sharing->borrowed_calls > MAX_BORROWED_CALLS) {
		tree->was_full = true;
		return owner;
	}
	for (uint32_t path = chain->leaf; path != chain->owner; path = tree->paths[path].parent)
		sharing->borrowed[length++] = path;
	sharing->borrowed_calls += length;

	uint32_t leaf = owner;

	while (length) {
		uint32_t child = pool_tree_child_under(
			tree, owner, leaf, path_site(tree, sharing->borrowed[--length]));

		if (child == NO_PATH)
			break;
		leaf = child;
	}
	return leaf;
}

static uint64_t move_part(uint64_t *pooled_ns, uint64_t *from_ns, uint64_t *to_ns, uint64_t most_ns)
{
	uint64_t part_ns = MIN(most_ns, *pooled_ns);

	*pooled_ns -= part_ns;
	*from_ns -= part_ns;
	*to_ns += part_ns;
	return part_ns;
}

/* Counted calls are short, so blocked time is the last that they get. */
static void move_time(struct pool_path *from, struct pool_path *to, uint64_t time_ns)
{
	struct time_split *pooled = &from->pool.split, *loss = &from->self_split,
			  *gain = &to->self_split;
	uint64_t ready_ns = pooled->running_ns + pooled->preempted_ns;
	uint64_t running_ns =
		ready_ns ? (unsigned __int128)time_ns * pooled->running_ns / ready_ns : 0;

	from->self_ns -= time_ns;
	to->self_ns += time_ns;
	time_ns -= move_part(&pooled->running_ns, &loss->running_ns, &gain->running_ns, running_ns);
	time_ns -=
		move_part(&pooled->preempted_ns, &loss->preempted_ns, &gain->preempted_ns, time_ns);
	move_part(&pooled->blocked_ns, &loss->blocked_ns, &gain->blocked_ns, time_ns);
}

/* Gives as much of the owner's pool as the chain is still owed. */
static void give(struct time_sharing *sharing, uint32_t owner, uint32_t number)
{
	struct pool_tree *tree = sharing->tree;
	const struct sampled_chain *chain = &tree->chains[number];
	uint64_t time_ns = MIN(sharing->unshared_ns[owner], sharing->owed_ns[number]);

	sharing->unshared_ns[owner] -= time_ns;
	sharing->owed_ns[number] -= time_ns;
	if (!time_ns)
		return;

	uint32_t leaf = chain->owner == owner ? chain->leaf : borrow(sharing, chain, owner);

	if (leaf != owner)
		move_time(&tree->paths[owner], &tree->paths[leaf], time_ns);
}

static void share_group(struct time_sharing *sharing)
{
	const struct pool_tree *tree = sharing->tree;
	struct apportioning whole = { 0 };

	for (uint32_t i = 0; i < sharing->owner_count; i++)
		whole.left += sharing->unshared_ns[sharing->owners[i]];
	for (uint32_t i = 0; i < sharing->chain_count; i++)
		whole.weight_left += corrected_weight(sharing, chain_at(sharing, i));
	for (uint32_t i = 0; i < sharing->chain_count; i++)
		sharing->owed_ns[sharing->chains[i]] =
			apportion(&whole, corrected_weight(sharing, chain_at(sharing, i)),
				  i + 1 == sharing->chain_count);
	for (uint32_t i = 0; i < sharing->owner_count; i++)
		for (uint32_t chain = tree->paths[sharing->owners[i]].first_chain; chain;
		     chain = tree->chains[chain].next)
			give(sharing, sharing->owners[i], chain);
	for (uint32_t owner = 0, chain = 0;
	     owner < sharing->owner_count && chain < sharing->chain_count;) {
		give(sharing, sharing->owners[owner], sharing->chains[chain]);
		if (sharing->unshared_ns[sharing->owners[owner]])
			chain++;
		else
			owner++;
	}
}

static void list_pools(struct time_sharing *sharing)
{
	const struct pool_tree *tree = sharing->tree;

	for (uint32_t i = 0; i < tree->graph->vertex_count; i++)
		sharing->functions[i] = (struct function_time){
			NO_PATH, .cost_ns = tree->graph->vertices[i].cost_ns[tree->stretch]
		};
	for (uint32_t i = tree->path_count; i--;) {
		const struct pool *pool = &tree->paths[i].pool;
		struct function_time *function = function_of(sharing, i);

		if (!pool->raw_ns && !tree->paths[i].first_chain)
			continue;
		sharing->next_path[i] = function->first_path;
		function->first_path = i;
		sharing->unshared_ns[i] = pool->time_ns;
		/* The timed probes' cost lies in the owner's own code. */
		function->cost_ns += (double)(pool->raw_ns - pool->time_ns - pool->work_ns);
	}
}

static double own_time_ns(const struct pool_path *path)
{
	return (double)(path->pool.time_ns + path->self_ns);
}

/* Gives each path its part of the cost in its function's code, for call_weigh_share(). */
static void share_costs(struct time_sharing *sharing)
{
	struct pool_tree *tree = sharing->tree;

	for (uint32_t i = 0; i < tree->path_count; i++)
		function_of(sharing, i)->own_ns += own_time_ns(&tree->paths[i]);
	for (uint32_t i = 0; i < tree->path_count; i++) {
		struct pool_path *path = &tree->paths[i];
		double cost_ns = tree->graph->vertices[path->vertex].cost_ns[tree->stretch];

		if (own_time_ns(path) > 0)
			path->cost_ns = (uint64_t)MIN(cost_ns * own_time_ns(path) /
							      function_of(sharing, i)->own_ns,
						      0x1p62);
	}
}

void share_time(struct pool_tree *tree)
{
	struct time_sharing sharing = {
		.tree = tree,
		.functions = calloc(tree->graph->vertex_count, sizeof *sharing.functions),
		.next_path = calloc(tree->path_count, sizeof(uint32_t)),
		.unshared_ns = calloc(tree->path_count, sizeof(uint64_t)),
		.owed_ns = calloc(tree->chain_count, sizeof(uint64_t)),
		.borrowed = calloc(tree->path_count, sizeof(uint32_t)),
		.owners = calloc(tree->path_count, sizeof(uint32_t)),
		.chains = calloc(tree->chain_count, sizeof(uint32_t)),
	};

	if (sharing.functions && sharing.next_path && sharing.unshared_ns && sharing.owed_ns &&
	    sharing.borrowed && sharing.owners && sharing.chains) {
		list_pools(&sharing);
		visit_all_groups(&sharing, add_raw_times);
		find_own_parts(&sharing);
		visit_all_groups(&sharing, share_group);
		share_costs(&sharing);
	} else {
		tree->lacked_memory = true;
	}
	for (uint32_t i = tree->path_count; --i;) {
		struct pool_path *path = &tree->paths[i];

		path->total_ns += path->self_ns;
		tree->paths[path->parent].total_ns += path->total_ns;
	}
	free(sharing.functions);
	free(sharing.next_path);
	free(sharing.unshared_ns);
	free(sharing.owed_ns);
	free(sharing.borrowed);
	free(sharing.owners);
	free(sharing.chains);
}
