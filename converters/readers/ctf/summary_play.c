#include "converters/readers/ctf/summary_play.h"

#include <glib.h>

#include "converters/streams/tracker.h"
#include "converters/summary/summing.h"
#include "converters/threads/idle.h"

struct branch {
	uint32_t first_child;
	uint32_t next_sibling;
};

struct playing {
	const struct summary *summary;
	const struct decoder *decoder;
	struct run *run;
	struct thread *thread;
	struct tracker *tracker;
	uint64_t *idle_ns; /* by path: how long idle threads waited there */
	uint32_t flags;
	uint64_t now_ns;
};

static void charge(const struct playing *playing, enum measure measure, int64_t amount)
{
	if (amount)
		tracker_charge(playing->tracker, measure, amount, playing->now_ns);
}

static void charge_amounts(const struct playing *playing, const int64_t *sums)
{
	playing->run->allocated.bytes += sums[SUM_ALLOCATED];
	playing->run->allocated.blocks += sums[SUM_ALLOCATIONS];
	playing->thread->process->peak.bytes += sums[SUM_PEAK];
	playing->run->freed.bytes += sums[SUM_FREED];
	playing->run->leaked.bytes += sums[SUM_LEAKED];
	for (int sum = 0; sum < SUM_COUNT; sum++)
		if (summed_measures[sum])
			charge(playing, summed_measures[sum], sums[sum]);
	charge(playing, MEASURE_NET, sums[SUM_ALLOCATED] - sums[SUM_FREED]);
	charge(playing, MEASURE_LEAKED, sums[SUM_LEAKED]);
	charge(playing, MEASURE_PEAK, sums[SUM_PEAK]);
}

static void enter(const struct playing *playing, const struct site *site, uint32_t flags,
		  uint64_t count, const struct histogram *durations)
{
	struct tracker_entry entry = { site, CALL_SUMMED | flags | (durations ? CALL_SPREAD : 0),
				       .count = count, .durations = durations };

	if (!site || tracker_enter(playing->tracker, &entry, playing->now_ns) < 0)
		g_error("out of memory");
}

/* They come as a call of their own, so that a filter can tell that their path is an estimate. */
static void play_counted_calls(const struct playing *playing, const struct site *site,
			       const int64_t *sums)
{
	site->function->shared_ns += sums[SUM_SHARED_NS];
	if (!sums[SUM_COUNTED_CALLS] && !sums[SUM_SAMPLES])
		return;
	site->function->counted_calls += sums[SUM_COUNTED_CALLS];
	site->function->samples += sums[SUM_SAMPLES];
	playing->thread->counted_calls += sums[SUM_COUNTED_CALLS];
	playing->run->counted_calls += sums[SUM_COUNTED_CALLS];
	enter(playing, site, CALL_ESTIMATED, sums[SUM_COUNTED_CALLS], NULL);
	tracker_innermost(playing->tracker)->samples = MIN(sums[SUM_SAMPLES], UINT32_MAX);
	tracker_leave(playing->tracker, 0, playing->now_ns);
}

/* They are corrected, so they are of no use for raw times. */
static const struct histogram *durations_of(const struct playing *playing, const struct path *path)
{
	const struct kept *kept = &playing->summary->kept;
	size_t index = path - playing->summary->paths.all;

	return index < kept->duration_count && !playing->run->raw ? kept->durations[index] : NULL;
}

static void enter_path(struct playing *playing, const struct path *path)
{
	struct site like = { .function = decoder_function(playing->decoder, path->function) };
	const struct site *site = run_site(playing->run, &like);
	uint64_t cost_ns = MAX(path->sums[SUM_COST_NS], 0);

	if (site)
		play_counted_calls(playing, site, path->sums);
	enter(playing, site, playing->flags, path->sums[SUM_TIMED_CALLS],
	      durations_of(playing, path));
	if (path->flags & PATH_DETACHED)
		run_warn(playing->run, "there were more call paths than a summary keeps: counts "
				       "are exact, but some time is shown without its callers and "
				       "is missing from its callers' totals");
	charge_amounts(playing, path->sums);
	if (playing->run->gathers_idle)
		charge(playing, AMOUNT_WAITED,
		       playing->idle_ns[path - playing->summary->paths.all]);
	if (!playing->run->raw)
		tracker_discount(playing->tracker, cost_ns);
	playing->now_ns += MAX(path->sums[SUM_SELF_NS], 0) + cost_ns;
}

static uint64_t waited_at(const struct playing *playing, const struct path *path)
{
	const int64_t *sums = path->sums;
	uint64_t self_ns = MAX(sums[SUM_SELF_NS], 0);
	uint64_t calls = MAX(sums[SUM_TIMED_CALLS] + sums[SUM_COUNTED_CALLS], 1);

	if (!idle_is_wait(decoder_function(playing->decoder, path->function), self_ns / calls))
		return 0;
	return playing->thread->process->mode & MODE_CPU ? (uint64_t)MAX(sums[SUM_BLOCKED_NS], 0)
							 : self_ns;
}

static uint32_t threads_of(const struct path *root)
{
	return MAX(root->sums[SUM_TIMED_CALLS], 1);
}

/*
 * A summary has no threads, so those that began in the same function are judged together. Nor does
 * it say when they ran, so all are taken to begin at once.
 */
static void find_idle_roots(struct playing *playing, const struct paths *paths)
{
	uint32_t *roots = g_new0(uint32_t, paths->count);
	struct activity *activities = g_new0(struct activity, paths->count);
	struct idle_subject *subjects = g_new0(struct idle_subject, paths->count);
	struct thread *thread = playing->thread;

	for (uint32_t i = 1; i < paths->count; i++) {
		const struct path *path = &paths->all[i];
		struct activity *activity =
			&activities[roots[i] = path->parent ? roots[path->parent] : i];

		playing->idle_ns[i] =
			paths->all[roots[i]].flags & PATH_DETACHED ? 0 : waited_at(playing, path);
		activity->lasted_ns +=
			MAX(path->sums[SUM_SELF_NS], 0) + MAX(path->sums[SUM_COST_NS], 0);
		idle_add_wait(activity, decoder_function(playing->decoder, path->function),
			      playing->idle_ns[i]);
	}
	for (uint32_t i = 0; i < paths->count; i++) {
		/* Working threads may have followed each other. */
		uint32_t at_once = activities[i].waited_ns > activities[i].lasted_ns / 2
					   ? threads_of(&paths->all[i])
					   : 1;

		subjects[i] = (struct idle_subject){ &activities[i],
						     .end_ns = activities[i].lasted_ns / at_once };
	}
	idle_judge(subjects, paths->count);
	for (uint32_t i = 1; i < paths->count; i++) {
		if (!subjects[roots[i]].is_idle) {
			playing->idle_ns[i] = 0;
		} else if (roots[i] == i) {
			thread->idle_threads += threads_of(&paths->all[i]);
			idle_add_wait(&thread->activity, activities[i].waits_in,
				      activities[i].longest_wait_ns);
		}
	}
	g_free(subjects);
	g_free(activities);
	g_free(roots);
}

/* Depth first, without recursion. */
static void play_paths(struct playing *playing, const struct paths *paths)
{
	struct branch *branches = g_new0(struct branch, paths->count);

	for (uint32_t i = paths->count - 1; i; i--) {
		branches[i].next_sibling = branches[paths->all[i].parent].first_child;
		branches[paths->all[i].parent].first_child = i;
	}
	playing->idle_ns = g_new0(uint64_t, paths->count);
	find_idle_roots(playing, paths);
	charge_amounts(playing, paths->all[0].sums);
	for (uint32_t at = branches[0].first_child; at;) {
		enter_path(playing, &paths->all[at]);
		if (branches[at].first_child) {
			at = branches[at].first_child;
			continue;
		}
		for (; at && !branches[at].next_sibling; at = paths->all[at].parent)
			tracker_leave(playing->tracker, 0, playing->now_ns);
		tracker_leave(playing->tracker, 0, playing->now_ns);
		at = branches[at].next_sibling;
	}
	g_free(branches);
	g_free(playing->idle_ns);
}

void summary_play(const struct summary *summary, const struct decoder *decoder, struct run *run,
		  struct consumer *consumer, uint32_t flags)
{
	struct process *process = decoder_thread(decoder)->process;
	struct thread *thread =
		run_thread(run, &(struct thread){ .process = process, .name = "summary" });
	struct playing playing = { summary, decoder,        run,
				   thread,  .flags = flags, .now_ns = process->begin_ns };
	uint64_t wall_ns = process->trace->wall_ns;
	uint64_t end_ns = process->begin_ns + summary->duration_ns;

	if (!thread || !(playing.tracker = tracker_new(run, thread, consumer, playing.now_ns)))
		g_error("out of memory");
	end_ns = MAX(end_ns, thread->end_ns);
	process->peak = (struct heap_total){ 0 };
	tracker_set_cost(playing.tracker, 0, 0);
	if (summary->paths.count)
		play_paths(&playing, &summary->paths);
	tracker_finish(playing.tracker, playing.now_ns);
	/* The tracker has laid the times of all threads end to end. */
	thread->end_ns = end_ns;
	process->trace->wall_ns = MAX(wall_ns, end_ns);
	thread->cost_ps += summary->cost_ps;
	run->probe_ns += summary->probe_ns;
	run->samples += summary->samples;
	run->timer_samples += summary->timer_samples;
}
