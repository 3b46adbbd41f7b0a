#include "converters/analysis/slowest/gaps.h"

enum {
	VISITS_PER_GAP = 20,
	/* Even on a busy machine, a thread runs this long between two preemptions. */
	RUNNING_NS_PER_GAP = 250000,
	GAPS_BY_CHANCE = 2,
	PROBE_NS = 20,       /* a thread can be preempted in a probe too */
	SYSTEM_CALL_NS = 200 /* a library function that takes less does not wait, as a rule */
};

uint64_t gap_finder_sample(struct gap_finder *finder, const struct thread_sample *sample)
{
	uint64_t passed_ns =
		sample->time_ns > finder->true_ns ? sample->time_ns - finder->true_ns : 0;

	finder->sampling_ns = 2 * (uint64_t)sample->interval_ns;

	uint64_t gap_ns =
		gap_finder_move(finder, sample->time_ns, finder->corrected_ns + passed_ns);

	finder->is_in_new_piece = sample->opened;
	return gap_ns;
}

void habits_add(struct habits *into, const struct habits *from)
{
	into->visits += from->visits;
	into->self_ns += from->self_ns;
	into->gaps += from->gaps;
	into->gap_ns += from->gap_ns;
}

bool habits_allow_preemption(const struct habits *habits, const struct function *function)
{
	uint64_t running_ns =
		habits->self_ns > (int64_t)habits->gap_ns ? habits->self_ns - habits->gap_ns : 0;

	if (function->flags & FUNCTION_LIBRARY && running_ns > habits->visits * SYSTEM_CALL_NS)
		return false;
	running_ns += habits->visits * PROBE_NS;
	return habits->visits >= habits->gaps * VISITS_PER_GAP &&
	       habits->gaps <= GAPS_BY_CHANCE + running_ns / RUNNING_NS_PER_GAP;
}
