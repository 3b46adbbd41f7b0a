#include "converters/analysis/slowest/gaps.h"

enum {
	LONGEST_GAP_NS = 200000000, /* a scheduler rarely keeps a thread waiting for longer */
	VISITS_PER_GAP = 20,
	/* Even on a busy machine, a thread runs this long between two preemptions. */
	RUNNING_NS_PER_GAP = 250000,
	GAPS_BY_CHANCE = 2,
	PROBE_NS = 20,        /* a thread can be preempted in a probe too */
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
		ours->gaps += theirs->gaps;
		ours->gap_ns += theirs->gap_ns;
	}
}

bool habits_allow_preemption(GArray *all, const struct function *function)
{
	const struct habits *habits = habits_of(all, function);
	uint64_t running_ns =
		habits->self_ns > (int64_t)habits->gap_ns ? habits->self_ns - habits->gap_ns : 0;

	if (function->flags & FUNCTION_LIBRARY && running_ns > habits->visits * SYSTEM_CALL_NS)
		return false;
	running_ns += habits->visits * PROBE_NS;
	return habits->visits >= habits->gaps * VISITS_PER_GAP &&
	       habits->gaps <= GAPS_BY_CHANCE + running_ns / RUNNING_NS_PER_GAP;
}
