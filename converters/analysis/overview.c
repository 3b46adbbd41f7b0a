#include "converters/analysis/overview.h"

#include "converters/model/plain_records.h"

enum {
	CALLS_PER_FUNCTION = 5
};

static struct longest_calls *longest_of(const struct overview *overview,
					const struct function *function)
{
	if (function->index >= overview->longest->len)
		g_array_set_size(overview->longest, function->index + 1);
	return &g_array_index(overview->longest, struct longest_calls, function->index);
}

static void begin_thread(struct consumer *consumer, struct thread *thread)
{
	struct overview *overview = (struct overview *)consumer;
	struct consumer *profile = &overview->profile->consumer;
	struct consumer *tree = &overview->tree->consumer;

	if (profile->begin_thread)
		profile->begin_thread(profile, thread);
	tree->begin_thread(tree, thread);
}

static void enter(struct consumer *consumer, struct thread *thread, struct call *call)
{
	struct overview *overview = (struct overview *)consumer;

	overview->profile->consumer.enter(&overview->profile->consumer, thread, call);
	path_tree_enter(overview->tree, thread, call);
}

static void leave(struct consumer *consumer, struct thread *thread, struct call *call)
{
	struct overview *overview = (struct overview *)consumer;
	struct longest_calls *longest = longest_of(overview, call->function);

	overview->profile->consumer.leave(&overview->profile->consumer, thread, call);
	path_tree_leave(overview->tree, thread, call);
	if (call->total_ns >= longest->least_ns &&
	    !(call->flags & (CALL_REENTRY | CALL_SUMMED | CALL_INHERITED)))
		longest_calls_add(longest, kept_call_new(thread, call), CALLS_PER_FUNCTION);
}

static void take_plain(struct consumer *consumer, struct plain_records *records)
{
	plain_records_take(records, consumer, enter, leave);
}

static void end_thread(struct consumer *consumer, struct thread *thread)
{
	struct consumer *profile = &((struct overview *)consumer)->profile->consumer;

	if (profile->end_thread)
		profile->end_thread(profile, thread);
}

static struct consumer *clone_consumer(const struct consumer *consumer)
{
	return &overview_new(NULL, ((const struct overview *)consumer)->tree->max_depth)->consumer;
}

static void merge(struct consumer *consumer, struct consumer *part, const struct run *its_run)
{
	struct overview *into = (struct overview *)consumer, *from = (struct overview *)part;

	into->profile->consumer.merge(&into->profile->consumer, &from->profile->consumer, its_run);
	into->tree->consumer.merge(&into->tree->consumer, &from->tree->consumer, its_run);
	for (uint32_t i = 0; i < its_run->function_count; i++) {
		const struct function *function = its_run->functions[i];
		struct longest_calls *longest = longest_of(from, function);

		for (guint j = 0; longest->calls && j < longest->calls->len; j++)
			kept_call_move_to_whole(longest->calls->pdata[j]);
		longest_calls_merge(longest_of(into, function->merged_into), longest,
				    CALLS_PER_FUNCTION);
	}
	g_array_unref(from->longest);
	g_free(from);
}

struct overview *overview_new(struct run *run, uint32_t max_depth)
{
	struct overview *overview = g_new(struct overview, 1);
	struct path_column columns[MEASURE_COUNT];

	for (int measure = 0; measure < MEASURE_COUNT; measure++)
		columns[measure] = PATH_COLUMN(measure);
	*overview = (struct overview){
		.consumer = { .begin_thread = begin_thread,
			      .enter = enter,
			      .leave = leave,
			      .end_thread = end_thread,
			      .take_plain = take_plain,
			      .clone = clone_consumer,
			      .merge = merge,
			      .takes_sums = true },
		.run = run,
		.tree = path_tree_new(columns, MEASURE_COUNT, max_depth),
		.profile = profile_new(BY_FUNCTION),
		.longest = g_array_new(FALSE, TRUE, sizeof(struct longest_calls)),
	};
	g_array_set_clear_func(overview->longest, (GDestroyNotify)longest_calls_clear);
	return overview;
}

void overview_finish(struct overview *overview)
{
	struct run *run = overview->run;

	profile_finish(overview->profile, run);

	path_tree_finish(overview->tree, run);
	for (uint32_t i = 0; i < run->function_count; i++) {
		const struct function *function = run->functions[i];
		struct longest_calls *longest = longest_of(overview, function);

		if (function->merged != function)
			longest_calls_merge(longest_of(overview, function->merged), longest,
					    CALLS_PER_FUNCTION);
	}
}

const GPtrArray *overview_longest_calls(const struct overview *overview,
					const struct function *function)
{
	return longest_of(overview, function)->calls;
}

/* The tree may have given small paths to their callers, so only the total comes from there. */
static struct overview_group sum_group(const struct overview *overview, const char *name,
				       GHashTable *members)
{
	const struct path_tree *tree = overview->tree;
	struct overview_group group = { .name = g_strdup(name) };
	bool *inside = g_new0(bool, tree->count);

	for (guint i = 0; i < overview->profile->rows->len; i++) {
		const struct row *row = overview->profile->rows->pdata[i];

		if (!g_hash_table_contains(members, row->function))
			continue;
		group.calls += row->calls;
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

static void clear_group(void *group)
{
	g_free(((struct overview_group *)group)->name);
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
	g_array_set_clear_func(groups, clear_group);
	g_hash_table_iter_init(&each, members_by_name);
	for (void *name, *members; g_hash_table_iter_next(&each, &name, &members);) {
		struct overview_group group = sum_group(overview, name, members);

		if (group.calls || group.total_ns)
			g_array_append_val(groups, group);
		else
			clear_group(&group);
	}
	return groups;
}

void overview_free(struct overview *overview)
{
	profile_free(overview->profile);
	path_tree_free(overview->tree);
	g_array_unref(overview->longest);
	g_free(overview);
}
