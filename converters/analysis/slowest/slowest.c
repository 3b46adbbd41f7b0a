#include "converters/analysis/slowest/slowest.h"

#include "converters/analysis/match.h"

enum {
	MATCH_UNKNOWN,
	MATCH_NO,
	MATCH_YES
};

static bool is_wanted(struct slowest *slowest, const struct function *function)
{
	GByteArray *matches = slowest->matches;

	while (function->index >= matches->len)
		g_byte_array_append(matches, &(guint8){ MATCH_UNKNOWN }, 1);
	if (matches->data[function->index] == MATCH_UNKNOWN)
		matches->data[function->index] =
			function_matches(function, slowest->glob) ? MATCH_YES : MATCH_NO;
	return matches->data[function->index] == MATCH_YES;
}

static void begin_thread(struct consumer *consumer, struct thread *thread)
{
	struct slowest *slowest = (struct slowest *)consumer;

	thread->data = call_watch_new(&slowest->paths, slowest->habits);
}

static void end_thread(struct consumer *consumer, struct thread *thread)
{
	(void)consumer;
	g_clear_pointer(&thread->data, call_watch_free);
}

static void enter_played(struct slowest *slowest, struct call *call)
{
	if (!call->count)
		return;
	if (is_wanted(slowest, call->function))
		slowest->counted_calls += call->count;
	if (call->depth)
		g_hash_table_add(slowest->counting_callers, call_parent(call)->function);
}

static void enter_summed(struct slowest *slowest, const struct call *call)
{
	if (slowest->summed_depth != UNWATCHED) {
		slowest->nested_calls += call->count;
		return;
	}
	slowest->summed_depth = call->depth;
	if (call->flags & CALL_SPREAD) {
		histogram_merge(&slowest->kinds.all.durations, call->durations);
		slowest->cut_calls += call->count - MIN(call->durations->count, call->count);
	} else {
		slowest->unspread_calls += call->count;
	}
}

static void enter(struct consumer *consumer, struct thread *thread, struct call *call)
{
	struct slowest *slowest = (struct slowest *)consumer;
	struct call_watch *watch = thread->data;
	/* The parent process has this call. Nobody waited for a forked child's piece of it. */
	bool wanted = is_wanted(slowest, call->function) && !(call->flags & CALL_INHERITED);

	call->data.number = UNWATCHED;
	if (gap_finder_enter(&watch->gap_finder, thread, call) && watch->depth != UNWATCHED)
		call_watch_take_gap(watch);
	if (call->flags & CALL_ESTIMATED) {
		enter_played(slowest, call);
	} else if (call->flags & CALL_SUMMED) {
		if (wanted)
			enter_summed(slowest, call);
	} else if (watch->depth != UNWATCHED) {
		slowest->nested_calls +=
			wanted && !(call->flags & (CALL_RESUMED | CALL_COUNTED | CALL_KEPT));
		call_watch_enter(watch, call);
	} else if (wanted) {
		call_watch_begin(watch, call);
	}
}

static void leave_wanted(struct slowest *slowest, struct thread *thread, const struct call *call)
{
	struct call_watch *watch = thread->data;
	/* Of the other kept calls, longer ones may be missing. */
	bool is_ranked =
		(call->flags & (CALL_KEPT | CALL_SLOW)) != CALL_KEPT && !call_is_brief_piece(call);

	call_watch_share_time(watch, call);
	if (call->flags & CALL_KEPT) {
		slowest->kept_calls += is_ranked;
		if (call->flags & (CALL_SLOW | CALL_ORDINARY) && !(call->flags & CALL_COUNTED))
			call_kinds_add(&slowest->kinds, watch, thread, call);
	} else if (call->flags & CALL_COUNTED) {
		slowest->has_counted = true;
		slowest->counted_calls += call_self(call, MEASURE_CALLS);
	} else {
		slowest->pieces += (call->flags & (CALL_RESUMED | CALL_SUSPENDED)) != 0;
		call_kinds_add(&slowest->kinds, watch, thread, call);
	}
	if (is_ranked && call->total_ns >= slowest->longest.least_ns)
		longest_calls_take(&slowest->longest, call_watch_keep(watch, thread, call));
	call_watch_end(watch);
}

static void leave(struct consumer *consumer, struct thread *thread, struct call *call)
{
	struct slowest *slowest = (struct slowest *)consumer;
	struct call_watch *watch = thread->data;

	if (gap_finder_leave(&watch->gap_finder, thread, call) && watch->depth != UNWATCHED)
		call_watch_take_gap(watch);
	if (watch->lock_calls.depth)
		call_watch_note_waits(watch, thread, call);
	if (call->depth == slowest->summed_depth)
		slowest->summed_depth = UNWATCHED;
	else if (call->data.number == 0)
		leave_wanted(slowest, thread, call);
	else if (watch->depth != UNWATCHED)
		call_watch_leave(watch, call);
}

static void add_pause(struct consumer *consumer, struct thread *thread,
		      const struct instant *instant)
{
	struct call_watch *watch = thread->data;

	(void)consumer;
	watch->paused_ns += instant->pause_ns;
	gap_finder_pause(&watch->gap_finder, instant->pause_ns);
}

static void add_sample(struct consumer *consumer, struct thread *thread,
		       const struct thread_sample *given)
{
	struct call_watch *watch = thread->data;

	(void)consumer;
	if (gap_finder_sample(&watch->gap_finder, thread, given) && watch->depth != UNWATCHED)
		call_watch_take_gap(watch);
	if (watch->depth != UNWATCHED)
		call_watch_sample(watch, given);
}

static void add_extension(struct consumer *consumer, struct thread *thread,
			  const struct extension *given)
{
	struct call_watch *watch = thread->data;

	(void)consumer;
	if (watch->depth != UNWATCHED)
		lock_calls_take(&watch->lock_calls, given);
}

static struct consumer *clone_consumer(const struct consumer *consumer)
{
	const struct slowest *original = (const struct slowest *)consumer;

	return &slowest_new(original->glob, original->longest.limit)->consumer;
}

static void merge(struct consumer *consumer, struct consumer *clone, const struct run *shard)
{
	struct slowest *into = (struct slowest *)consumer, *from = (struct slowest *)clone;
	GHashTableIter each;

	habits_merge(into->habits, from->habits, shard);
	g_hash_table_iter_init(&each, from->counting_callers);
	for (void *caller; g_hash_table_iter_next(&each, &caller, NULL);)
		g_hash_table_add(into->counting_callers, ((struct function *)caller)->merged_into);
	into->counted_calls += from->counted_calls;
	into->has_counted |= from->has_counted;
	call_kinds_merge(&into->kinds, &from->kinds);
	into->nested_calls += from->nested_calls;
	into->pieces += from->pieces;
	longest_calls_leave_shard(&from->longest);
	longest_calls_merge(&into->longest, &from->longest);
	slowest_free(from);
}

struct slowest *slowest_new(const char *glob, uint32_t limit)
{
	struct slowest *slowest = g_new(struct slowest, 1);

	*slowest = (struct slowest){
		.consumer = { .begin_thread = begin_thread,
			      .enter = enter,
			      .leave = leave,
			      .pause = add_pause,
			      .sample = add_sample,
			      .extension = add_extension,
			      .end_thread = end_thread,
			      .clone = clone_consumer,
			      .merge = merge,
			      .takes_sums = true,
			      .takes_kept = true },
		.summed_depth = UNWATCHED,
		.glob = glob,
		.longest.limit = limit,
		.matches = g_byte_array_new(),
		.habits = habits_new(),
		.counting_callers = g_hash_table_new(NULL, NULL),
		.waits = g_ptr_array_new_with_free_func(lock_wait_free),
	};
	call_kinds_init(&slowest->kinds);
	return slowest;
}

static void list_waits(struct slowest *slowest, const struct kept_call *call)
{
	struct call_waits *waits = call->context->waits;

	for (int i = 0; i < KEPT_LOCKS && waits[i].sum.waits; i++) {
		struct lock_wait *wait = lock_wait_new(
			&waits[i].longest, (struct lock_party){ .tid = call->thread->tid });

		waits[i].explained = wait;
		g_ptr_array_add(slowest->waits, wait);
	}
}

void slowest_finish(struct slowest *slowest, const struct run *run)
{
	for (uint32_t i = 0; i < run->function_count; i++) {
		const struct function *function = run->functions[i];

		slowest->calls_estimated |=
			function->merged->calls_estimated && is_wanted(slowest, function);
		if (g_hash_table_contains(slowest->counting_callers, function))
			g_hash_table_add(slowest->counting_callers, (void *)function->merged);
	}
	slowest->has_counted |= slowest->counted_calls || slowest->calls_estimated;
	slowest->has_samples = run->samples && !run->lacks_sampler;
	slowest->lacks_sums = run->lacks_sums;
	slowest->lacks_short_calls = run->lacks_short_calls;
	longest_calls_sort(&slowest->longest);
	for (size_t i = 0; i < slowest->longest.count; i++)
		list_waits(slowest, &slowest->longest.calls[i]);
}

void slowest_free(struct slowest *slowest)
{
	call_kinds_clear(&slowest->kinds);
	longest_calls_clear(&slowest->longest);
	g_byte_array_unref(slowest->matches);
	g_array_unref(slowest->habits);
	g_hash_table_unref(slowest->counting_callers);
	g_clear_pointer(&slowest->paths.tree, path_tree_free);
	g_ptr_array_unref(slowest->waits);
	g_free(slowest);
}

bool slowest_pause_is_beside(const struct pause *pause, const struct kept_call *call)
{
	enum {
		LEAST_FRACTION = 10
	};

	if (!pause->thread || pause->thread == call->thread ||
	    pause->thread->process->trace != call->thread->process->trace)
		return false;

	uint64_t begin_ns = MAX(pause->begin_ns, call->begin_ns);
	uint64_t end_ns = MIN(pause->begin_ns + pause->duration_ns, call->context->end_ns);

	return end_ns > begin_ns + (call->context->end_ns - call->begin_ns) / LEAST_FRACTION;
}
