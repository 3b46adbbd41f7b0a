/* The profile by function. Calls are counted on their arcs, which are added up at the end. */
#include "converters/profile.h"

struct function_profile {
	struct profile profile; /* its rows are in the order of run.functions */
	/* A site nearly always has the same caller, so its last arc saves a search. */
	struct arc **last_arcs;
	uint32_t site_room;
	GHashTable *arcs; /* by caller and callee */
};

static guint hash_arc(const void *key)
{
	const struct arc *arc = key;

	return arc->callee->index * 40503 + (arc->caller ? arc->caller->index + 1 : 0);
}

static gboolean same_arc(const void *left, const void *right)
{
	const struct arc *a = left, *b = right;

	return a->caller == b->caller && a->callee == b->callee;
}

static struct row *row_of(struct profile *profile, const struct function *function)
{
	while (profile->rows->len <= function->index)
		profile_add_row(profile, NULL);
	return profile->rows->pdata[function->index];
}

static struct arc *arc_between(struct function_profile *counting, struct row *caller,
			       struct row *callee)
{
	struct arc key = { .caller = caller, .callee = callee };
	struct arc *arc = g_hash_table_lookup(counting->arcs, &key);

	if (!arc) {
		arc = g_memdup2(&key, sizeof key);
		g_hash_table_add(counting->arcs, arc);
		g_ptr_array_add(counting->profile.arcs, arc);
	}
	return arc;
}

G_GNUC_NO_INLINE static struct arc *
find_arc(struct function_profile *counting, const struct function *calling, const struct site *site)
{
	struct profile *profile = &counting->profile;
	struct arc *arc = arc_between(counting, calling ? row_of(profile, calling) : NULL,
				      row_of(profile, site->function));

	if (site->index >= counting->site_room) {
		uint32_t room = 2 * site->index + 1;

		counting->last_arcs = g_renew(struct arc *, counting->last_arcs, room);
		while (counting->site_room < room)
			counting->last_arcs[counting->site_room++] = NULL;
	}
	arc->calling = calling;
	return counting->last_arcs[site->index] = arc;
}

static void enter(struct consumer *self, struct thread *thread, struct call *call)
{
	struct function_profile *counting = (struct function_profile *)self;
	const struct function *calling = call->depth ? call_parent(call)->function : NULL;
	uint32_t site = call->site->index;
	struct arc *arc = site < counting->site_room ? counting->last_arcs[site] : NULL;

	if (!arc || arc->calling != calling)
		arc = find_arc(counting, calling, call->site);
	call->data.pointer = arc;
	nesting_open(&counting->profile.nesting, thread, &arc->open);
	nesting_open(&counting->profile.nesting, thread, &arc->callee->open);
}

static void leave(struct consumer *self, struct thread *thread, struct call *call)
{
	struct nesting *nesting = &((struct profile *)self)->nesting;
	struct arc *arc = call->data.pointer;

	arc->callee->total_ns += nesting_close(nesting, thread, call->total_ns);
	arc->total_ns += nesting_close(nesting, thread, call->total_ns);
	arc->calls += call_self(call, MEASURE_CALLS);
	arc->self_ns += call->self_ns;
	row_add_duration(arc->callee, call);
}

static struct row *merged_row(struct profile *profile, const struct row *row)
{
	return row ? row_of(profile, row->function->merged) : NULL;
}

static void merge_arcs(struct function_profile *counting)
{
	struct profile *profile = &counting->profile;
	g_autoptr(GPtrArray) arcs = profile->arcs;

	profile->arcs = g_ptr_array_new_with_free_func(g_free);
	g_hash_table_remove_all(counting->arcs);
	for (guint i = 0; i < arcs->len; i++) {
		const struct arc *from = arcs->pdata[i];
		struct arc *into = arc_between(counting, merged_row(profile, from->caller),
					       merged_row(profile, from->callee));

		into->calls += from->calls;
		into->self_ns += from->self_ns;
		into->total_ns += from->total_ns;
		into->callee->calls += from->calls;
		into->callee->self_ns += from->self_ns;
		profile->total_ns += from->self_ns;
	}
}

static void finish(struct profile *profile, struct run *run)
{
	struct function_profile *counting = (struct function_profile *)profile;

	for (uint32_t i = 0; i < run->function_count; i++) {
		const struct function *function = run->functions[i];
		struct row *row = row_of(profile, function);

		row->function = function;
		row->name = g_strdup(function->name);
		if (function->merged != function)
			row_merge(merged_row(profile, row), row);
	}
	merge_arcs(counting);
	g_hash_table_unref(counting->arcs);
	g_free(counting->last_arcs);
}

struct profile *function_profile_new(void)
{
	struct function_profile *counting = g_new0(struct function_profile, 1);
	struct profile *profile = &counting->profile;

	profile_init(profile, BY_FUNCTION);
	profile->consumer.enter = enter;
	profile->consumer.leave = leave;
	profile->finish = finish;
	counting->arcs = g_hash_table_new(hash_arc, same_arc);
	return profile;
}
