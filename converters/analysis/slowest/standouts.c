#include "converters/analysis/slowest/standouts.h"

#include "converters/analysis/slowest/gaps.h"
#include "converters/threads/idle.h"

enum {
	LEAST_CALLS = 5,
	LEAST_FACTOR = 10,
	WHOLE_RUN_PERCENT = 90,
	MOST_PERCENT = 80,  /* of a call, for preemption to explain it */
	NOISE_DIVISOR = 20, /* a call of under a twentieth of the longest is not listed */
	KEPT_LEVELS = 256   /* of a call's callers, from the root */
};

struct ended_gap {
	struct gap gap;
	uint64_t end_ns;
};

struct watched_thread {
	struct gap_finder finder;
	GArray *gaps; /* struct ended_gap; each is longer than all that came after it */
};

static struct standout *standout_of(const struct standouts *standouts,
				    const struct function *function)
{
	if (G_UNLIKELY(function->index >= standouts->functions->len))
		g_array_set_size(standouts->functions, function->index + 1);

	struct standout *standout =
		&g_array_index(standouts->functions, struct standout, function->index);

	if (G_UNLIKELY(!standout->function)) {
		standout->function = function;
		standout->idles = idle_awaits_input(function);
		standout->callers = g_ptr_array_new();
		standout->open = g_new0(uint32_t, 1);
	}
	return standout;
}

static void begin_thread(struct consumer *consumer, struct thread *thread)
{
	struct watched_thread *state = g_new(struct watched_thread, 1);

	*state = (struct watched_thread){ { .habits = ((struct standouts *)consumer)->habits },
					  g_array_new(FALSE, FALSE, sizeof(struct ended_gap)) };
	thread->data = state;
}

static void end_thread(struct consumer *consumer, struct thread *thread)
{
	recursion_end_thread(&((struct standouts *)consumer)->recursion, thread);
	g_array_unref(((struct watched_thread *)thread->data)->gaps);
	g_clear_pointer(&thread->data, g_free);
}

static void take_gap(struct watched_thread *state)
{
	struct ended_gap gap = { state->finder.gap, state->finder.true_ns };
	GArray *gaps = state->gaps;

	while (gaps->len &&
	       g_array_index(gaps, struct ended_gap, gaps->len - 1).gap.ns <= gap.gap.ns)
		g_array_set_size(gaps, gaps->len - 1);
	g_array_append_val(gaps, gap);
}

/* The function with a gap that is most of the call, or NULL. */
static const struct function *find_gap(const struct watched_thread *state, const struct call *call)
{
	for (guint i = state->gaps->len; i--;) {
		const struct ended_gap *gap = &g_array_index(state->gaps, struct ended_gap, i);

		if (gap->end_ns <= call->begin_ns)
			break;
		if (gap->gap.ns > call->total_ns / 100 * MOST_PERCENT)
			return gap->gap.function;
	}
	return NULL;
}

static void take_sample(struct consumer *consumer, struct thread *thread,
			const struct thread_sample *sample)
{
	struct watched_thread *state = thread->data;

	(void)consumer;
	if (gap_finder_sample(&state->finder, thread, sample))
		take_gap(state);
}

static void take_pause(struct consumer *consumer, struct thread *thread,
		       const struct instant *pause)
{
	(void)consumer;
	gap_finder_pause(&((struct watched_thread *)thread->data)->finder, pause->pause_ns);
}

static void count_open(void *open, int change)
{
	*(uint32_t *)open += change;
}

/* A call's data.number is the time that it has waited for work. */
static void enter(struct consumer *consumer, struct thread *thread, struct call *call)
{
	struct standouts *standouts = (struct standouts *)consumer;
	struct watched_thread *state = thread->data;
	uint32_t *open = standout_of(standouts, call->function)->open;

	if (!recursion_is_prepared(&standouts->recursion, thread))
		recursion_prepare(&standouts->recursion, thread);
	recursion_push(&standouts->recursion, open);
	++*open;
	call->data.number = 0;
	if (gap_finder_enter(&state->finder, thread, call))
		take_gap(state);
}

static void keep_longest(struct standout *standout, const struct thread *thread,
			 const struct call *call)
{
	char buffer[CAPTION_TEXT_BYTES];
	const struct call *root = call - call->depth;

	standout->longest_ns = call->total_ns;
	standout->begin_ns = call->begin_ns;
	standout->end_ns = call->end_ns;
	standout->flags = call->flags;
	standout->has_inner_calls = standout->latest_end_ns > call->begin_ns;
	standout->is_in_child = root->flags & CALL_INHERITED;
	standout->was_preempted =
		(uint64_t)call_total(call, MEASURE_PREEMPTED) > call->total_ns / 100 * MOST_PERCENT;
	standout->gap_function = find_gap(thread->data, call);
	standout->thread = thread;
	g_free(standout->caption);
	standout->caption =
		call->flags & CALL_CAPTIONED ? g_strdup(call_caption(call, buffer)) : NULL;
	g_ptr_array_set_size(standout->callers, 0);
	for (uint32_t depth = 0; depth < MIN(call->depth, KEPT_LEVELS); depth++)
		g_ptr_array_add(standout->callers, root[depth].function);
}

static void leave(struct consumer *consumer, struct thread *thread, struct call *call)
{
	struct standouts *standouts = (struct standouts *)consumer;
	struct standout *standout = standout_of(standouts, call->function);
	struct watched_thread *state = thread->data;
	uint32_t flags = call->flags;

	if (standouts->recursion.thread != thread)
		recursion_prepare(&standouts->recursion, thread);

	/* As `slowest FUNCTION` does, this takes a recursive call as a part of the outer one. */
	bool is_inner = --*(uint32_t *)recursion_pop(&standouts->recursion) > 0;

	if (gap_finder_leave(&state->finder, thread, call))
		take_gap(state);
	if (!(flags & CALL_KEPT) && !is_inner)
		standout->calls += call_self(call, MEASURE_CALLS);
	if (flags & CALL_SPREAD && !is_inner)
		histogram_merge(&standout->durations, call->durations);
	if (flags & (CALL_SUMMED | CALL_INHERITED | CALL_REENTRY))
		return;
	if (!(flags & (CALL_KEPT | CALL_RESUMED | CALL_SUSPENDED)) && !is_inner)
		histogram_add(&standout->durations, call->total_ns);
	if (standout->idles && call->function->flags & FUNCTION_LIBRARY)
		call->data.number = call->total_ns;
	if (call->data.number) {
		standout->idles |= call->data.number > call->total_ns / 2;
		if (call->depth)
			call_parent(call)->data.number += call->data.number;
	}
	if (call->total_ns > standout->longest_ns && !is_inner &&
	    (flags & (CALL_KEPT | CALL_SLOW)) != CALL_KEPT && !call_is_brief_piece(call))
		keep_longest(standout, thread, call);
	standout->latest_end_ns = call->end_ns;
}

static struct consumer *clone_consumer(const struct consumer *consumer)
{
	(void)consumer;
	return &standouts_new()->consumer;
}

static void merge_standout(struct standout *into, struct standout *from)
{
	histogram_merge(&into->durations, &from->durations);
	into->calls += from->calls;
	into->idles |= from->idles;
	if (from->longest_ns <= into->longest_ns)
		return;
	into->longest_ns = from->longest_ns;
	into->begin_ns = from->begin_ns;
	into->end_ns = from->end_ns;
	into->flags = from->flags;
	into->has_inner_calls = from->has_inner_calls;
	into->is_in_child = from->is_in_child;
	into->was_preempted = from->was_preempted;
	into->gap_function = from->gap_function ? from->gap_function->merged_into : NULL;
	into->thread = from->thread->merged_into;
	g_free(into->caption);
	into->caption = g_steal_pointer(&from->caption);
	g_ptr_array_set_size(into->callers, 0);
	for (guint i = 0; i < from->callers->len; i++)
		g_ptr_array_add(into->callers,
				((struct function *)from->callers->pdata[i])->merged_into);
}

static void merge(struct consumer *consumer, struct consumer *clone, const struct run *shard)
{
	struct standouts *into = (struct standouts *)consumer, *from = (struct standouts *)clone;

	habits_merge(into->habits, from->habits, shard);
	for (guint i = 0; i < from->functions->len; i++) {
		struct standout *theirs = &g_array_index(from->functions, struct standout, i);

		if (theirs->function)
			merge_standout(standout_of(into, theirs->function->merged_into), theirs);
	}
	standouts_free(from);
}

static void clear_standout(void *element)
{
	struct standout *standout = element;

	histogram_clear(&standout->durations);
	g_free(standout->caption);
	g_free(standout->open);
	g_clear_pointer(&standout->callers, g_ptr_array_unref);
}

struct standouts *standouts_new(void)
{
	struct standouts *standouts = g_new(struct standouts, 1);

	*standouts = (struct standouts){
		.consumer = { .begin_thread = begin_thread,
			      .enter = enter,
			      .leave = leave,
			      .pause = take_pause,
			      .sample = take_sample,
			      .end_thread = end_thread,
			      .clone = clone_consumer,
			      .merge = merge,
			      .takes_sums = true,
			      .takes_kept = true },
		.functions = g_array_new(FALSE, TRUE, sizeof(struct standout)),
		.habits = habits_new(),
		.recursion.count = count_open,
		.chosen = g_ptr_array_new(),
	};
	g_array_set_clear_func(standouts->functions, clear_standout);
	return standouts;
}

void standouts_free(struct standouts *standouts)
{
	g_array_unref(standouts->functions);
	g_array_unref(standouts->habits);
	recursion_clear(&standouts->recursion);
	g_ptr_array_unref(standouts->chosen);
	g_free(standouts);
}

/* Such a call is a stall in one caller and idleness in another, so only callers are listed. */
static bool only_waits(const struct function *function)
{
	return function->flags & (FUNCTION_LIBRARY | FUNCTION_SYSTEM) &&
	       g_regex_match_simple("wait|(^|[^bc])lock|join|sleep", function->bare_name, 0, 0);
}

/* The outermost call of an interpreter's loop is long, but no stall. */
static bool holds_the_run(const struct standout *standout)
{
	return standout->has_inner_calls &&
	       standout->end_ns - standout->begin_ns >=
		       standout->thread->process->trace->wall_ns / 100 * WHOLE_RUN_PERCENT;
}

static bool stands_out(const struct standout *standout)
{
	return standout->longest_ns && !standout->idles &&
	       standout->durations.count >= LEAST_CALLS &&
	       standout->longest_ns / LEAST_FACTOR >
		       histogram_percentile(&standout->durations, 50) &&
	       !holds_the_run(standout) && !only_waits(standout->function);
}

/* Whether the longest call of `inner` is most of that of `outer`. */
static bool is_most_of(const struct standout *inner, const struct standout *outer)
{
	return inner->thread == outer->thread && inner->begin_ns >= outer->begin_ns &&
	       inner->end_ns <= outer->end_ns && inner->longest_ns > outer->longest_ns / 2;
}

/* Whether a caller's listing would show the function's longest call, and say as much. */
static bool is_covered(const struct standouts *standouts, const struct standout *standout)
{
	for (guint i = 0; i < standout->callers->len; i++) {
		const struct standout *caller = standout_of(standouts, standout->callers->pdata[i]);

		if (caller != standout && caller->is_chosen &&
		    (caller->caption || !standout->caption))
			return true;
	}
	return false;
}

/* A caller comes before its callee. */
static int compare_longest(const void *left, const void *right)
{
	const struct standout *a = *(void *const *)left, *b = *(void *const *)right;

	if (a->longest_ns != b->longest_ns)
		return a->longest_ns < b->longest_ns ? 1 : -1;
	return (int)a->callers->len - (int)b->callers->len;
}

void standouts_finish(struct standouts *standouts, uint32_t limit)
{
	g_autoptr(GPtrArray) candidates = g_ptr_array_new();
	GPtrArray *chosen = standouts->chosen;

	for (guint i = 0; i < standouts->functions->len; i++)
		if (stands_out(&g_array_index(standouts->functions, struct standout, i)))
			g_ptr_array_add(candidates,
					&g_array_index(standouts->functions, struct standout, i));
	g_ptr_array_sort(candidates, compare_longest);
	for (guint i = 0; i < candidates->len; i++) {
		struct standout *standout = candidates->pdata[i];

		if (standout->longest_ns <
		    ((struct standout *)candidates->pdata[0])->longest_ns / NOISE_DIVISOR)
			break;
		if (is_covered(standouts, standout))
			continue;
		for (guint j = chosen->len; standout->caption && j--;)
			if (is_most_of(standout, chosen->pdata[j]))
				g_ptr_array_remove_index(chosen, j);
		standout->is_chosen = true;
		standout->was_preempted |=
			standout->gap_function && !only_waits(standout->gap_function) &&
			habits_allow_preemption(standouts->habits, standout->gap_function);
		g_ptr_array_add(chosen, standout);
	}
	standouts->left_out = chosen->len - MIN(chosen->len, limit);
	g_ptr_array_set_size(chosen, MIN(chosen->len, limit));
}
