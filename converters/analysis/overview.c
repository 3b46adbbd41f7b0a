#include "converters/analysis/overview.h"

#include "converters/model/plain_records.h"

enum {
	PROFILE_BRANCH,
	PATHS_BRANCH
};

enum {
	CALLS_PER_FUNCTION = 5
};

/* These three do what the fanout would, but with the tree's callbacks inlined. */

static inline void enter_plain(struct consumer *self, struct thread *thread, struct call *call)
{
	struct consumer **branches = ((struct fanout *)self)->branches;

	branches[PROFILE_BRANCH]->enter(branches[PROFILE_BRANCH], thread, call);
	path_tree_enter((struct path_tree *)branches[PATHS_BRANCH], thread, call);
}

static inline void leave_plain(struct consumer *self, struct thread *thread, struct call *call)
{
	struct consumer **branches = ((struct fanout *)self)->branches;

	branches[PROFILE_BRANCH]->leave(branches[PROFILE_BRANCH], thread, call);
	path_tree_leave((struct path_tree *)branches[PATHS_BRANCH], thread, call);
}

static void take_plain(struct consumer *self, struct plain_records *records)
{
	plain_records_take(records, self, enter_plain, leave_plain);
}

struct overview *overview_new(struct run *run, uint32_t max_depth)
{
	struct overview *overview = g_new(struct overview, 1);
	struct consumer **branches = overview->fanout.branches;
	struct path_column columns[MEASURE_COUNT];

	for (int measure = 0; measure < MEASURE_COUNT; measure++)
		columns[measure] = PATH_COLUMN(measure);
	run_gather_idle(run, MEASURE_TIME);
	*overview = (struct overview){
		.run = run,
		.profile = profile_new(BY_FUNCTION),
		.tree = path_tree_new(columns, MEASURE_COUNT, max_depth),
	};
	profile_keep_longest(overview->profile, CALLS_PER_FUNCTION);
	branches[PROFILE_BRANCH] = &overview->profile->consumer;
	branches[PATHS_BRANCH] = &overview->tree->consumer;
	fanout_init(&overview->fanout);
	overview->fanout.consumer.take_plain = take_plain;
	return overview;
}

void overview_finish(struct overview *overview)
{
	profile_finish(overview->profile, overview->run);
	path_tree_finish(overview->tree, overview->run);
	for (guint i = 0; i < overview->profile->rows->len; i++)
		longest_calls_sort(&((struct row *)overview->profile->rows->pdata[i])->longest);
}

/* The tree may have merged small paths into their callers, so only total_ns is taken from it. */
static struct overview_group sum_group(const struct overview *overview, const char *name,
				       GHashTable *members)
{
	const struct path_tree *tree = overview->tree;
	struct overview_group group = { .name = g_intern_string(name) };
	bool *inside = g_new0(bool, tree->count);

	for (guint i = 0; i < overview->profile->rows->len; i++) {
		const struct row *row = overview->profile->rows->pdata[i];

		if (!g_hash_table_contains(members, row->function))
			continue;
		group.calls += row->calls;
		group.calls_estimated |= row->calls_estimated;
		group.self_ns += row->self_ns;
	}
	for (uint32_t i = 1; i < tree->count; i++) {
		inside[i] = inside[tree->paths[i].parent] ||
			    g_hash_table_contains(members, tree->paths[i].function);
		group.total_ns += inside[i] ? path_weights(tree, i)[MEASURE_TIME] : 0;
	}
	g_free(inside);
	group.total_ns = MAX(group.total_ns, group.self_ns);
	return group;
}

GArray *overview_groups(const struct overview *overview)
{
	GArray *groups = g_array_new(FALSE, FALSE, sizeof(struct overview_group));
	g_autoptr(GHashTable) members_by_name = g_hash_table_new_full(
		g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
	GHashTableIter each;

	for (uint32_t i = 0; i < overview->run->function_count; i++) {
		struct function *function = overview->run->functions[i];
		g_auto(GStrv) names = g_strsplit(function->groups, ",", -1);

		for (char **name = names; *name; name++) {
			if (!g_hash_table_contains(members_by_name, *name))
				g_hash_table_insert(members_by_name, g_strdup(*name),
						    g_hash_table_new(NULL, NULL));
			g_hash_table_add(g_hash_table_lookup(members_by_name, *name), function);
		}
	}
	g_hash_table_iter_init(&each, members_by_name);
	for (void *name, *members; g_hash_table_iter_next(&each, &name, &members);) {
		struct overview_group group = sum_group(overview, name, members);

		if (group.calls || group.total_ns)
			g_array_append_val(groups, group);
	}
	return groups;
}

void overview_free(struct overview *overview)
{
	profile_free(overview->profile);
	path_tree_free(overview->tree);
	g_free(overview);
}
