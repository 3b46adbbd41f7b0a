#include "converters/writers/profiles/site_tree.h"

struct stand_in {
	struct function function; /* its index is the site's */
	const struct site *site;
};

static struct function *stand_in_for(struct site_tree *tree, const struct site *site)
{
	if (site->index >= tree->stand_ins->len)
		g_ptr_array_set_size(tree->stand_ins, (int)site->index + 1);

	struct stand_in *stand_in = tree->stand_ins->pdata[site->index];

	if (!stand_in) {
		tree->stand_ins->pdata[site->index] = stand_in = g_new(struct stand_in, 1);
		*stand_in =
			(struct stand_in){ { site->index, .merged = &stand_in->function }, site };
	}
	return &stand_in->function;
}

static void begin_thread(struct consumer *self, struct thread *thread)
{
	struct consumer *paths = &((struct site_tree *)self)->paths->consumer;

	paths->begin_thread(paths, thread);
}

static void enter(struct consumer *self, struct thread *thread, struct call *call)
{
	struct site_tree *tree = (struct site_tree *)self;
	struct function *function = call->function;

	call->function = stand_in_for(tree, call->site);
	path_tree_enter(tree->paths, thread, call);
	call->function = function;
}

static void leave(struct consumer *self, struct thread *thread, struct call *call)
{
	struct site_tree *tree = (struct site_tree *)self;
	struct call copy = *call;

	copy.function = stand_in_for(tree, call->site);
	copy.flags &= ~CALL_CAPTIONED; /* a stand-in has no template for one */
	path_tree_leave(tree->paths, thread, &copy);
}

static struct consumer *clone_consumer(const struct consumer *self)
{
	return &site_tree_new(((const struct site_tree *)self)->paths->max_depth)->consumer;
}

static void merge(struct consumer *self, struct consumer *clone, const struct run *shard)
{
	struct site_tree *into = (struct site_tree *)self, *from = (struct site_tree *)clone;

	for (guint i = 0; i < from->stand_ins->len; i++) {
		struct stand_in *each = from->stand_ins->pdata[i];

		if (each)
			each->function.merged_into = stand_in_for(into, each->site->merged_into);
	}
	into->paths->consumer.merge(&into->paths->consumer, &from->paths->consumer, shard);
	from->paths = NULL;
	site_tree_free(from);
}

struct site_tree *site_tree_new(uint32_t max_depth)
{
	struct site_tree *tree = g_new(struct site_tree, 1);

	*tree = (struct site_tree){ { .begin_thread = begin_thread,
				      .enter = enter,
				      .leave = leave,
				      .clone = clone_consumer,
				      .merge = merge,
				      .takes_sums = true },
				    path_tree_of_measures(max_depth),
				    g_ptr_array_new_with_free_func(g_free) };
	return tree;
}

void site_tree_free(struct site_tree *tree)
{
	g_clear_pointer(&tree->paths, path_tree_free);
	g_ptr_array_unref(tree->stand_ins);
	g_free(tree);
}

const struct site *site_tree_site(const struct site_tree *tree, uint32_t path)
{
	const struct function *function = tree->paths->paths[path].function;

	return function->index < tree->stand_ins->len ? ((const struct stand_in *)function)->site
						      : NULL;
}

const struct function *site_tree_function(const struct site_tree *tree, uint32_t path)
{
	const struct site *site = site_tree_site(tree, path);

	return site ? site->function->merged : tree->paths->paths[path].function;
}
