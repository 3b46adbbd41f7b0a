#include "converters/writers/html/overview.h"

#include "converters/model/plain_records.h"

enum {
	PROFILE_BRANCH,
	PATHS_BRANCH,
	PLAN_BRANCH,
	SITES_BRANCH
};

/* These three do what the fanout would without sites, but with callbacks inlined. */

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
	timeline_plan_leave((struct timeline_plan *)branches[PLAN_BRANCH], thread, call);
}

static void take_plain(struct consumer *self, struct plain_records *records)
{
	plain_records_take(records, self, enter_plain, leave_plain);
}

struct overview *overview_new(struct run *run, uint32_t max_depth, bool with_sites)
{
	struct overview *overview = g_new(struct overview, 1);
	struct consumer **branches = overview->fanout.branches;

	run_gather_idle(run, MEASURE_TIME);
	*overview = (struct overview){
		.run = run,
		.profile = profile_new(BY_FUNCTION),
		.sites = with_sites ? site_graph_new(NESTED_AT_SITE) : NULL,
		.by_thread = path_tree_of_measures(max_depth),
		.plan = timeline_plan_new(),
	};
	path_tree_part_threads(overview->by_thread);
	branches[PROFILE_BRANCH] = &overview->profile->consumer;
	branches[PATHS_BRANCH] = &overview->by_thread->consumer;
	branches[PLAN_BRANCH] = &overview->plan->consumer;
	branches[SITES_BRANCH] = with_sites ? &overview->sites->consumer : NULL;
	fanout_init(&overview->fanout);
	overview->fanout.consumer.takes_sums = true; /* the plan ignores them */
	overview->fanout.consumer.ignores_event_depths = true;
	overview->fanout.consumer.take_plain = with_sites ? NULL : take_plain;
	return overview;
}

static int compare_totals(const void *left, const void *right, void *unused)
{
	uint64_t a = (*(const struct row *const *)left)->total_ns;
	uint64_t b = (*(const struct row *const *)right)->total_ns;

	(void)unused;
	return (a < b) - (a > b);
}

void overview_finish(struct overview *overview, uint64_t max_calls)
{
	struct run *run = overview->run;

	if (overview->sites)
		site_graph_finish(overview->sites);
	profile_finish(overview->profile, run);
	profile_sort(overview->profile, compare_totals, NULL);
	path_tree_finish(overview->by_thread, run);
	timeline_plan_finish(overview->plan, run, max_calls);
	overview->joined_paths = g_new0(uint32_t, overview->by_thread->count);
	overview->tree = path_tree_join_threads(overview->by_thread, overview->joined_paths);
	overview->is_on_a_path = g_new0(bool, run->function_count + 1);
	for (uint32_t i = 1; i < overview->tree->count; i++)
		overview->is_on_a_path[MIN(overview->tree->paths[i].function->index,
					   run->function_count)] = true;
}

void overview_free(struct overview *overview)
{
	profile_free(overview->profile);
	g_clear_pointer(&overview->sites, site_graph_free);
	path_tree_free(overview->by_thread);
	path_tree_free(overview->tree);
	timeline_plan_free(overview->plan);
	g_free(overview->joined_paths);
	g_free(overview->is_on_a_path);
	g_free(overview);
}
