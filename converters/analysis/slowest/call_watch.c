#include "converters/analysis/slowest/call_watch.h"

enum {
	/* Beyond half of the paths, only the first levels get new ones. */
	PATH_BITS = 16,
	MAX_PATHS = 1 << PATH_BITS,
	FIRST_LEVELS = 8,
	/* A call with more paths than this keeps only those with 1/LEAST_SHARE of its time. */
	FEW_PATHS = 256,
	LEAST_SHARE = 1000,
	LEAST_WAIT_SHARE = 10,
	/* Fewer samples say too little about how a call's own time divides. */
	LEAST_SAMPLES = 3
};

struct tally {
	struct callee_path sum; /* call_watch_keep() fills in its function and parent */
	uint64_t self_ns;       /* without the time that the thread was preempted */
	uint64_t sampled_ns;    /* the time that `samples` stand for */
	uint32_t samples;       /* that fell in self_ns */
	uint32_t kept_index;    /* in call_context.paths, during call_watch_keep() */
	bool entered;
};

/* The samples that found the counted calls down to `path`, in the self time of `around`. */
struct find {
	uint32_t around;
	uint32_t path;
	uint32_t samples;
	uint64_t sampled_ns;
};

static struct tally *tally_of(const struct call_watch *watch, uint32_t path)
{
	return &g_array_index(watch->tallies, struct tally, path);
}

struct call_watch *call_watch_new(struct watched_paths *paths, GArray *habits)
{
	struct call_watch *watch = g_new(struct call_watch, 1);

	*watch = (struct call_watch){
		.paths = paths,
		.depth = UNWATCHED,
		.gap_finder.habits = habits,
		.tallies = g_array_new(FALSE, TRUE, sizeof(struct tally)),
		.entered = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
		.waits = g_array_new(FALSE, FALSE, sizeof(struct call_waits)),
	};
	g_array_set_size(watch->tallies, 1);
	return watch;
}

void call_watch_free(struct call_watch *watch)
{
	g_array_unref(watch->tallies);
	g_array_unref(watch->entered);
	g_array_unref(watch->waits);
	g_free(watch);
}

void call_watch_begin(struct call_watch *watch, struct call *call)
{
	struct watched_paths *paths = watch->paths;

	/* Or the paths of earlier calls would leave no room for this one's. */
	if (!paths->open_watches++ && paths->tree && paths->tree->count > MAX_PATHS / 4)
		g_clear_pointer(&paths->tree, path_tree_free);
	if (!paths->tree)
		paths->tree = path_tree_new(&PATH_COLUMN(MEASURE_TIME), 1, WATCH_LEVELS);
	watch->depth = call->depth;
	watch->paused_ns = 0;
	watch->gap_finder.is_watching = true;
	call->data.number = 0;
}

void call_watch_enter(struct call_watch *watch, struct call *callee)
{
	uint32_t level = callee->depth - watch->depth;

	if (level > WATCH_LEVELS)
		return;

	uint32_t parent = watch->open[level - 1];
	struct path_tree *tree = watch->paths->tree;

	tree->limit = level > FIRST_LEVELS ? MAX_PATHS / 2 : MAX_PATHS;

	uint32_t path = parent == UNWATCHED ? 0 : path_tree_child(tree, parent, callee->function);

	callee->data.number = watch->open[level] = path ?: UNWATCHED;
	if (!path)
		return;
	if (path >= watch->tallies->len)
		g_array_set_size(watch->tallies, path + 1);
	if (!tally_of(watch, path)->entered)
		g_array_append_val(watch->entered, path);
	tally_of(watch, path)->entered = true;
}

static uint64_t less(uint64_t whole_ns, uint64_t part_ns)
{
	return whole_ns - MIN(part_ns, whole_ns);
}

static uint64_t unpreempted_ns(const struct call *call)
{
	return less(call->total_ns, call_total(call, MEASURE_PREEMPTED));
}

static void add_call(struct tally *tally, const struct call *call)
{
	tally->self_ns += less(call->self_ns, call_self(call, MEASURE_PREEMPTED));
	tally->sum.calls += call_self(call, MEASURE_CALLS);
	tally->sum.total_ns += unpreempted_ns(call);
	tally->sum.blocked_ns += call_total(call, MEASURE_BLOCKED);
}

/* NULL if the open call at that depth has no path. */
static struct tally *open_tally(const struct call_watch *watch, uint32_t depth)
{
	uint32_t level = depth - watch->depth;

	return level > WATCH_LEVELS || watch->open[level] == UNWATCHED
		       ? NULL
		       : tally_of(watch, watch->open[level]);
}

void call_watch_leave(struct call_watch *watch, const struct call *callee)
{
	struct tally *caller;

	if (callee->data.number != UNWATCHED)
		add_call(tally_of(watch, callee->data.number), callee);
	else if ((caller = open_tally(watch, callee->depth - 1)))
		caller->sum.unlisted_ns += unpreempted_ns(callee);
}

void call_watch_take_gap(struct call_watch *watch)
{
	struct tally *tally = open_tally(watch, watch->gap_finder.gap.depth);

	if (tally) {
		tally->sum.gaps++;
		tally->sum.gap_ns += watch->gap_finder.gap.ns;
	}
}

static void add_wait(struct call_watch *watch, const struct lock_span *span)
{
	struct call_waits *all = (struct call_waits *)watch->waits->data, *same = all;
	const struct wait_sum one = { 1, span->wait_ns, span->wait_ns };

	while (same < all + watch->waits->len &&
	       (same->longest.name != span->name || same->longest.scope != span->scope ||
		same->longest.kind != span->kind))
		same++;
	if (same == all + watch->waits->len) {
		g_array_append_val(watch->waits, ((struct call_waits){ *span, one, NULL }));
		return;
	}
	wait_sum_add(&same->sum, &one);
	if (span->wait_ns > same->longest.wait_ns)
		same->longest = *span;
}

void call_watch_note_waits(struct call_watch *watch, const struct thread *thread,
			   const struct call *ended)
{
	const struct lock_step *step = watch->lock_calls.steps;

	for (uint32_t left = lock_calls_end(&watch->lock_calls, ended); left--; step++) {
		struct lock_span span = lock_span_of(thread, ended, step);

		if (step->event.fields.action != LOCK_WAITS)
			continue;
		add_wait(watch, &span);
		if (ended->data.number != UNWATCHED)
			tally_of(watch, ended->data.number)->sum.has_waited = true;
	}
}

static int compare_waits(const void *left, const void *right)
{
	const struct call_waits *a = left, *b = right;

	return (a->sum.wait_ns < b->sum.wait_ns) - (a->sum.wait_ns > b->sum.wait_ns);
}

static void keep_waits(const struct call_watch *watch, const struct kept_call *kept)
{
	g_array_sort(watch->waits, compare_waits);
	for (guint i = 0; i < MIN(watch->waits->len, KEPT_LOCKS); i++)
		if (g_array_index(watch->waits, struct call_waits, i).sum.wait_ns >
		    kept->duration_ns / LEAST_WAIT_SHARE)
			kept->context->waits[i] = g_array_index(watch->waits, struct call_waits, i);
}

static void add_find(struct call_watch *watch, uint32_t around, uint32_t path, uint32_t interval_ns)
{
	void *key = GUINT_TO_POINTER(around << PATH_BITS | path);

	if (!watch->finds)
		watch->finds = g_hash_table_new_full(NULL, NULL, NULL, g_free);

	struct find *find = g_hash_table_lookup(watch->finds, key);

	if (!find) {
		find = g_memdup2(&(struct find){ .around = around, .path = path }, sizeof *find);
		g_hash_table_insert(watch->finds, key, find);
	}
	find->samples++;
	find->sampled_ns += interval_ns;
}

void call_watch_sample(struct call_watch *watch, const struct thread_sample *sample)
{
	/* The call may itself be a piece that begins with this sample. */
	if (sample->depth - sample->opened <= watch->depth)
		return;

	uint32_t level = sample->depth - 1 - watch->depth;
	uint32_t around_level = level - sample->opened;

	if (around_level > WATCH_LEVELS || watch->open[around_level] == UNWATCHED)
		return;

	uint32_t around = watch->open[around_level];

	tally_of(watch, around)->samples++;
	tally_of(watch, around)->sampled_ns += sample->interval_ns;
	for (level = MIN(level, WATCH_LEVELS); watch->open[level] == UNWATCHED;)
		level--;
	if (level > around_level)
		add_find(watch, around, watch->open[level], sample->interval_ns);
}

/*
 * A long stretch of a function's own code gets only one sample, since the sampler waits for its
 * answer. So a sample never gets more time than it stands for, and the rest stays where it is.
 */
static void share_find(struct call_watch *watch, const struct find *find)
{
	const struct tally *around = tally_of(watch, find->around);
	uint64_t time_ns = find->sampled_ns;
	uint64_t pool_ns = less(around->self_ns, around->sum.gap_ns);

	if (around->samples < LEAST_SAMPLES)
		return;
	if (around->sampled_ns > pool_ns)
		time_ns = (unsigned __int128)time_ns * pool_ns / around->sampled_ns;
	for (uint32_t path = find->path; path != find->around;
	     path = watch->paths->tree->paths[path].parent) {
		tally_of(watch, path)->sum.sampled_ns += time_ns;
		tally_of(watch, path)->sum.total_ns += time_ns;
		tally_of(watch, path)->sum.samples += find->samples;
	}
}

void call_watch_share_time(struct call_watch *watch, const struct call *call)
{
	GHashTableIter each;

	add_call(tally_of(watch, 0), call);
	if (!watch->finds)
		return;
	g_hash_table_iter_init(&each, watch->finds);
	for (void *find; g_hash_table_iter_next(&each, NULL, &find);)
		share_find(watch, find);
	g_clear_pointer(&watch->finds, g_hash_table_unref);
}

struct kept_call call_watch_keep(const struct call_watch *watch, const struct thread *thread,
				 const struct call *call)
{
	uint64_t least_ns =
		watch->entered->len > FEW_PATHS ? unpreempted_ns(call) / LEAST_SHARE + 1 : 0;
	struct callee_path *paths = g_new(struct callee_path, watch->entered->len + 1);
	uint32_t count = 1;

	paths[0] = tally_of(watch, 0)->sum;
	paths[0].function = call->function;
	paths[0].calls = 1;
	for (guint i = 0; i < watch->entered->len; i++) {
		uint32_t number = g_array_index(watch->entered, uint32_t, i);
		const struct path *path = &watch->paths->tree->paths[number];
		struct tally *tally = tally_of(watch, number);

		if (tally->sum.total_ns < least_ns) {
			const struct tally *caller = tally_of(watch, path->parent);

			if (caller->sum.total_ns >= least_ns)
				paths[caller->kept_index].unlisted_ns += tally->sum.total_ns;
			continue;
		}
		tally->kept_index = count;
		tally->sum.function = path->function;
		tally->sum.parent = tally_of(watch, path->parent)->kept_index;
		paths[count++] = tally->sum;
	}

	struct kept_call kept = call_keep(thread, call, paths, count);

	g_free(paths);
	kept.context->paused_ns = watch->paused_ns;
	kept.context->preempted_ns = call->total_ns - unpreempted_ns(call);
	keep_waits(watch, &kept);
	return kept;
}

void call_watch_end(struct call_watch *watch)
{
	for (guint i = 0; i < watch->entered->len; i++)
		*tally_of(watch, g_array_index(watch->entered, uint32_t, i)) = (struct tally){ 0 };
	if (watch->entered->len)
		g_array_set_size(watch->entered, 0);
	if (watch->waits->len)
		g_array_set_size(watch->waits, 0);
	*tally_of(watch, 0) = (struct tally){ 0 };
	watch->depth = UNWATCHED;
	watch->gap_finder.is_watching = false;
	watch->paths->open_watches--;
}
