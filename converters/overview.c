#include "converters/overview.h"

enum {
	CALLS_PER_FUNCTION = 5
};

/* Which measures were recorded is known once reading has begun. */
static struct consumer *tree_of(struct overview *overview)
{
	struct path_column columns[MEASURE_COUNT];
	uint32_t count = 0;

	if (overview->tree)
		return &overview->tree->consumer;
	for (int measure = 0; measure < MEASURE_COUNT; measure++)
		if (overview->run->measures & 1U << measure)
			columns[count++] = PATH_COLUMN(measure);
	overview->tree = path_tree_new(columns, count, overview->max_depth);
	return &overview->tree->consumer;
}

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
	struct consumer *tree = tree_of(overview);

	if (profile->begin_thread)
		profile->begin_thread(profile, thread);
	tree->begin_thread(tree, thread);
}

static void enter(struct consumer *consumer, struct thread *thread, struct call *call)
{
	struct overview *overview = (struct overview *)consumer;

	overview->profile->consumer.enter(&overview->profile->consumer, thread, call);
	overview->tree->consumer.enter(&overview->tree->consumer, thread, call);
}

static void leave(struct consumer *consumer, struct thread *thread, struct call *call)
{
	struct overview *overview = (struct overview *)consumer;
	struct longest_calls *longest = longest_of(overview, call->function);

	overview->profile->consumer.leave(&overview->profile->consumer, thread, call);
	overview->tree->consumer.leave(&overview->tree->consumer, thread, call);
	if (call->total_ns >= longest->least_ns && !(call->flags & CALL_FOLDED))
		longest_calls_add(longest, kept_call_new(thread, call), CALLS_PER_FUNCTION);
}

static void end_thread(struct consumer *consumer, struct thread *thread)
{
	struct consumer *profile = &((struct overview *)consumer)->profile->consumer;

	if (profile->end_thread)
		profile->end_thread(profile, thread);
}

struct overview *overview_new(struct run *run, uint32_t max_depth)
{
	struct overview *overview = g_new(struct overview, 1);

	*overview = (struct overview){
		.consumer = { .begin_thread = begin_thread, .enter = enter, .leave = leave, .end_thread = end_thread, },
		.run = run,
		.max_depth = max_depth,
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
	tree_of(overview);
	path_tree_finish(overview->tree, run);
	for (uint32_t i = 0; i < run->function_count; i++) {
		const struct function *function = run->functions[i];
		GPtrArray *calls = longest_of(overview, function)->calls;

		while (function->merged != function && calls && calls->len)
			longest_calls_add(longest_of(overview, function->merged),
					  g_ptr_array_steal_index(calls, 0), CALLS_PER_FUNCTION);
	}
}

const GPtrArray *overview_longest_calls(const struct overview *overview,
					const struct function *function)
{
	return longest_of(overview, function)->calls;
}

void overview_free(struct overview *overview)
{
	profile_free(overview->profile);
	path_tree_free(overview->tree);
	g_array_unref(overview->longest);
	g_free(overview);
}
