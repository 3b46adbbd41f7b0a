#include "converters/analysis/slowest/gaps.h"

enum {
	LONGEST_GAP_NS = 200000000, /* a scheduler rarely keeps a thread waiting for longer */
	VISITS_PER_GAP = 20,
	/* Even on a busy machine, a thread runs this long between two preemptions. */
	RUNNING_NS_PER_GAP = 250000,
	GAPS_BY_CHANCE = 2,
	RATE_FACTOR = 10, /* by which one function may be preempted more often than the others */
	PROBE_NS = 20,    /* a thread can be preempted in a probe too */
	SYSTEM_CALL_NS = 1000 /* a library function that takes less does not wait, as a rule */
};

bool gap_finder_judge(struct gap_finder *finder, const struct thread *thread, uint32_t depth,
		      uint64_t passed_ns)
{
	const struct process *process = thread->process;

	if (!finder->innermost || process->trace->measures & CPU_MEASURES ||
	    (process->mode & MODE_KEEPS && !finder->is_watching))
		return false;
	/* Counted calls may fill the time between samples, but one of them is short. */
	if (!finder->is_in_new_piece && passed_ns <= finder->sampling_ns)
		return false;

	struct habits *habits = habits_of(finder->habits, finder->innermost);

	habits->has_library_gaps = finder->innermost->flags & FUNCTION_LIBRARY;
	habits->lacks_gaps = process->mode & MODE_KEEPS;
	habits->gaps++;
	habits->gap_ns += passed_ns;
	finder->gap = (struct gap){ finder->innermost, depth, passed_ns };
	return passed_ns <= LONGEST_GAP_NS;
}

bool gap_finder_sample(struct gap_finder *finder, const struct thread *thread,
		       const struct thread_sample *sample)
{
	/* A sample has no corrected time. */
	uint64_t passed_ns = sample->time_ns - MIN(finder->true_ns, sample->time_ns);

	finder->sampling_ns = 2 * (uint64_t)sample->interval_ns;

	bool is_gap = gap_finder_move(finder, thread, sample->depth - 1, sample->time_ns,
				      finder->corrected_ns + passed_ns);

	finder->is_in_new_piece = sample->opened;
	if (finder->innermost)
		habits_of(finder->habits, finder->innermost)->visits++;
	return is_gap;
}

GArray *habits_new(void)
{
	return g_array_new(FALSE, TRUE, sizeof(struct habits));
}

void habits_merge(GArray *into, GArray *from, const struct run *shard)
{
	for (guint i = 0; i < from->len; i++) {
		struct habits *ours = habits_of(into, shard->functions[i]->merged_into);
		const struct habits *theirs = habits_of(from, shard->functions[i]);

		ours->visits += theirs->visits;
		ours->self_ns += theirs->self_ns;
		ours->has_library_gaps |= theirs->has_library_gaps;
		ours->lacks_gaps |= theirs->lacks_gaps;
		ours->gaps += theirs->gaps;
		ours->gap_ns += theirs->gap_ns;
	}
}

static uint64_t running_ns(const struct habits *habits)
{
	return (habits->self_ns > (int64_t)habits->gap_ns ? habits->self_ns - habits->gap_ns : 0) +
	       habits->visits * PROBE_NS;
}

/* The most gaps that preemption could cause in a nanosecond, going by the other functions. */
static double highest_rate(const GArray *all, const struct habits *but)
{
	double gaps = 1, time_ns = 1;

	for (guint i = 0; i < all->len && !but->lacks_gaps; i++) {
		const struct habits *other = &g_array_index(all, struct habits, i);

		if (other != but && !other->has_library_gaps) {
			gaps += (double)other->gaps;
			time_ns += (double)running_ns(other);
		}
	}
	return MIN(RATE_FACTOR * gaps / time_ns, 1.0 / RUNNING_NS_PER_GAP);
}

bool habits_allow_preemption(GArray *all, const struct function *function)
{
	const struct habits *habits = habits_of(all, function);

	if (function->flags & FUNCTION_LIBRARY &&
	    running_ns(habits) > habits->visits * SYSTEM_CALL_NS)
		return false;
	return habits->visits >= habits->gaps * VISITS_PER_GAP &&
	       (habits->gaps <= GAPS_BY_CHANCE ||
		(double)(habits->gaps - GAPS_BY_CHANCE) <=
			(double)running_ns(habits) * highest_rate(all, habits));
}
