#include "converters/analysis/thread_roots.h"

struct thread_root {
	struct function function;
	const struct thread *thread;
	bool is_shared;
};

static const struct thread_root shared_root = { { .merged = &shared_root.function },
						.is_shared = true };

GPtrArray *thread_roots_new(void)
{
	return g_ptr_array_new_with_free_func(g_free);
}

const struct function *thread_roots_add(GPtrArray *roots, const struct thread *thread,
					bool is_shared)
{
	struct thread_root *root = g_new(struct thread_root, 1);

	*root = (struct thread_root){ { .merged = &root->function }, thread, is_shared };
	g_ptr_array_add(roots, root);
	return thread_root_merged(&root->function);
}

void thread_roots_merge(GPtrArray *into, GPtrArray *from, bool are_shared)
{
	for (guint i = 0; i < from->len; i++) {
		struct thread_root *root = from->pdata[i];

		root->thread = root->thread->merged_into;
		root->is_shared |= are_shared;
	}
	g_ptr_array_extend_and_steal(into, from);
}

const struct function *thread_root_merged(const struct function *root)
{
	return thread_of_root(root) ? root : &shared_root.function;
}

void thread_roots_finish(GPtrArray *roots)
{
	g_autoptr(GHashTable) sharing = g_hash_table_new(NULL, NULL);
	struct thread_root *const *all = (struct thread_root *const *)roots->pdata;

	for (guint i = 0; i < roots->len; i++)
		if (all[i]->is_shared)
			g_hash_table_add(sharing, (void *)all[i]->thread);
	for (guint i = 0; i < roots->len; i++)
		all[i]->is_shared = g_hash_table_contains(sharing, all[i]->thread);
}

const struct thread *thread_of_root(const struct function *root)
{
	const struct thread_root *whole = (const struct thread_root *)root;

	return whole->is_shared ? NULL : whole->thread;
}
