#include "converters/analysis/slowest.h"

#include "converters/analysis/match.h"

enum {
	MOST_LEVELS = 8,
	MOST_PATHS = 1 << 16,
	/* A call with more paths than this keeps only those with 1/LEAST_SHARE of its time. */
	FEW_PATHS = 256,
	LEAST_SHARE = 1000,
};

#define UNTRACKED UINT32_MAX

enum {
	MATCH_UNKNOWN,
	MATCH_NO,
	MATCH_YES
};

struct tally {
	struct callee_path sum; /* keep() fills in its function and parent */
	uint32_t kept_index;    /* in call_context.paths, during keep() */
	bool entered;
};

/* Follows the wanted call that is open on one thread. */
struct watch {
	uint32_t depth;  /* UNTRACKED if there is none */
	GArray *tallies; /* by path */
	GArray *entered; /* the paths, each after its parent */
	uint64_t paused_ns;
};

struct sample {
	uint64_t count;
	struct kept_call call;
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

static struct tally *tally_of(const struct watch *watch, uint32_t path)
{
	return &g_array_index(watch->tallies, struct tally, path);
}

static void begin_thread(struct consumer *consumer, struct thread *thread)
{
	struct watch *watch = thread->data = g_new(struct watch, 1);

	(void)consumer;
	*watch = (struct watch){ UNTRACKED, g_array_new(FALSE, TRUE, sizeof(struct tally)),
				 g_array_new(FALSE, FALSE, sizeof(uint32_t)), 0 };
	g_array_set_size(watch->tallies, 1);
}

static void end_thread(struct consumer *consumer, struct thread *thread)
{
	struct watch *watch = thread->data;

	(void)consumer;
	g_array_unref(watch->tallies);
	g_array_unref(watch->entered);
	g_clear_pointer(&thread->data, g_free);
}

static void enter_callee(struct slowest *slowest, struct watch *watch, struct call *call)
{
	uint32_t parent = call_parent(call)->data.number;

	if (parent == UNTRACKED || call->depth - watch->depth > MOST_LEVELS)
		return;

	uint32_t path = path_tree_child(slowest->paths, parent, call->function);

	if (!path)
		return;
	if (path >= watch->tallies->len)
		g_array_set_size(watch->tallies, path + 1);
	if (!tally_of(watch, path)->entered)
		g_array_append_val(watch->entered, path);
	tally_of(watch, path)->entered = true;
	call->data.number = path;
}

static void enter(struct consumer *consumer, struct thread *thread, struct call *call)
{
	struct slowest *slowest = (struct slowest *)consumer;
	struct watch *watch = thread->data;
	/* The parent process has this call. Nobody waited for a forked child's piece of it. */
	bool wanted = is_wanted(slowest, call->function) && !(call->flags & CALL_INHERITED);

	call->data.number = UNTRACKED;
	if (watch->depth != UNTRACKED) {
		slowest->nested_calls += wanted && !(call->flags & CALL_RESUMED);
		enter_callee(slowest, watch, call);
	} else if (wanted) {
		watch->depth = call->depth;
		watch->paused_ns = 0;
		call->data.number = 0;
	}
}

static struct kept_call keep(const struct slowest *slowest, const struct thread *thread,
			     const struct call *call)
{
	const struct watch *watch = thread->data;
	uint64_t least_ns = watch->entered->len > FEW_PATHS ? call->total_ns / LEAST_SHARE + 1 : 0;
	struct callee_path *paths = g_new(struct callee_path, watch->entered->len + 1);
	uint32_t count = 1;

	paths[0] = (struct callee_path){ call->function,
					 0,
					 1,
					 call->total_ns,
					 call_total(call, MEASURE_BLOCKED),
					 call_total(call, MEASURE_PREEMPTED) };
	for (guint i = 0; i < watch->entered->len; i++) {
		uint32_t number = g_array_index(watch->entered, uint32_t, i);
		const struct path *path = &slowest->paths->paths[number];
		struct tally *tally = tally_of(watch, number);

		if (tally->sum.total_ns < least_ns)
			continue;
		tally->kept_index = count;
		tally->sum.function = path->function;
		tally->sum.parent = tally_of(watch, path->parent)->kept_index;
		paths[count++] = tally->sum;
	}

	struct kept_call kept = call_keep(thread, call, paths, count);

	g_free(paths);
	kept.context->paused_ns = watch->paused_ns;
	return kept;
}

static struct sample *sample_of(const struct slowest *slowest, uint32_t bucket)
{
	if (bucket >= slowest->samples->len)
		g_array_set_size(slowest->samples, bucket + 1);
	return &g_array_index(slowest->samples, struct sample, bucket);
}

static void leave_wanted(struct slowest *slowest, struct thread *thread, const struct call *call)
{
	struct watch *watch = thread->data;
	struct sample *sample = sample_of(slowest, histogram_bucket(call->total_ns));

	histogram_add(&slowest->durations, call->total_ns);
	slowest->pieces += (call->flags & (CALL_RESUMED | CALL_SUSPENDED)) != 0;
	sample->count++;
	/* The sample is replaced at each power of two, so it is cheap, and not from the warm-up. */
	if (!(sample->count & (sample->count - 1))) {
		kept_call_clear(&sample->call);
		sample->call = keep(slowest, thread, call);
	}
	if (call->total_ns >= slowest->longest.least_ns)
		longest_calls_take(&slowest->longest, keep(slowest, thread, call));
	for (guint i = 0; i < watch->entered->len; i++)
		*tally_of(watch, g_array_index(watch->entered, uint32_t, i)) = (struct tally){ 0 };
	if (watch->entered->len)
		g_array_set_size(watch->entered, 0);
	watch->depth = UNTRACKED;
}

static void leave(struct consumer *consumer, struct thread *thread, struct call *call)
{
	if (call->data.number == 0) {
		leave_wanted((struct slowest *)consumer, thread, call);
	} else if (call->data.number != UNTRACKED) {
		struct tally *tally = tally_of(thread->data, call->data.number);

		tally->sum.calls += call_self(call, MEASURE_CALLS);
		tally->sum.total_ns += call->total_ns;
		tally->sum.blocked_ns += call_total(call, MEASURE_BLOCKED);
		tally->sum.preempted_ns += call_total(call, MEASURE_PREEMPTED);
	}
}

static void add_pause(struct consumer *consumer, struct thread *thread,
		      const struct instant *instant)
{
	(void)consumer;
	((struct watch *)thread->data)->paused_ns += instant->pause_ns;
}

static struct consumer *clone_consumer(const struct consumer *consumer)
{
	const struct slowest *original = (const struct slowest *)consumer;

	return &slowest_new(original->glob, original->longest.limit)->consumer;
}

static void merge_sample(struct sample *into, struct sample *from)
{
	if (from->count > into->count) {
		kept_call_clear(&into->call);
		kept_call_leave_shard(&from->call);
		into->call = from->call;
		from->call = (struct kept_call){ 0 };
	}
	into->count += from->count;
}

static void merge(struct consumer *consumer, struct consumer *clone, const struct run *shard)
{
	struct slowest *into = (struct slowest *)consumer, *from = (struct slowest *)clone;

	(void)shard;
	histogram_merge(&into->durations, &from->durations);
	into->nested_calls += from->nested_calls;
	into->pieces += from->pieces;
	longest_calls_leave_shard(&from->longest);
	longest_calls_merge(&into->longest, &from->longest);
	for (guint i = 0; i < from->samples->len; i++)
		merge_sample(sample_of(into, i), sample_of(from, i));
	slowest_free(from);
}

static void clear_sample(void *sample)
{
	kept_call_clear(&((struct sample *)sample)->call);
}

struct slowest *slowest_new(const char *glob, uint32_t limit)
{
	struct slowest *slowest = g_new(struct slowest, 1);

	*slowest = (struct slowest){
		.consumer = { .begin_thread = begin_thread,
			      .enter = enter,
			      .leave = leave,
			      .pause = add_pause,
			      .end_thread = end_thread,
			      .clone = clone_consumer,
			      .merge = merge },
		.glob = glob,
		.longest.limit = limit,
		.matches = g_byte_array_new(),
		.paths = path_tree_new(&PATH_COLUMN(MEASURE_TIME), 1, MOST_LEVELS),
		.samples = g_array_new(FALSE, TRUE, sizeof(struct sample)),
	};
	slowest->paths->limit = MOST_PATHS;
	g_array_set_clear_func(slowest->samples, clear_sample);
	return slowest;
}

void slowest_finish(struct slowest *slowest)
{
	longest_calls_sort(&slowest->longest);
}

void slowest_free(struct slowest *slowest)
{
	histogram_clear(&slowest->durations);
	longest_calls_clear(&slowest->longest);
	g_byte_array_unref(slowest->matches);
	path_tree_free(slowest->paths);
	g_array_unref(slowest->samples);
	g_free(slowest);
}

const struct kept_call *slowest_median(const struct slowest *slowest)
{
	const struct sample *sample = (const struct sample *)slowest->samples->data;

	for (uint64_t seen = sample->count; 2 * seen < slowest->durations.count;
	     seen += sample->count)
		sample++;
	return &sample->call;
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
