#include "converters/analysis/slow_causes.h"

#define NO_PART UINT32_MAX

struct search {
	const GArray *slow;
	const GArray *usual;
	uint64_t least_extra_ns;
	GArray *findings;
};

struct candidate {
	struct finding finding;
	uint32_t slow_part;
	uint32_t usual_part;
};

static struct part part_at(const GArray *parts, uint32_t index)
{
	return index == NO_PART ? (struct part){ 0 } : g_array_index(parts, struct part, index);
}

/* The two calls may come from different builds. */
static uint32_t find_child(const GArray *parts, uint32_t parent, const struct function *function)
{
	for (uint32_t i = 1; i < parts->len; i++)
		if (part_at(parts, i).parent == parent &&
		    part_at(parts, i).function->merged == function->merged)
			return i;
	return NO_PART;
}

static struct part without_callees(const GArray *parts, uint32_t index)
{
	struct part own = part_at(parts, index);

	for (uint32_t i = 1; i < parts->len; i++) {
		struct part callee = part_at(parts, i);

		if (callee.parent != index)
			continue;
		own.total_ns -= callee.total_ns;
		own.blocked_ns -= callee.blocked_ns;
		own.preempted_ns -= callee.preempted_ns;
	}
	return own;
}

/* Waiting is the reason if it makes up more than half of the difference. */
static enum reason waiting_or(enum reason otherwise, const struct part *slow,
			      const struct part *usual)
{
	uint64_t half_ns = (slow->total_ns - usual->total_ns) / 2;

	if (slow->blocked_ns > usual->blocked_ns + half_ns)
		return REASON_BLOCKED;
	return slow->preempted_ns > usual->preempted_ns + half_ns ? REASON_PREEMPTED : otherwise;
}

/* Whichever grew by the larger factor: the number of calls, or the time of each. */
static enum reason reason_for(const struct part *slow, const struct part *usual)
{
	if (!usual->function)
		return REASON_ONLY_HERE;

	double more = (double)MAX(slow->calls, 1) / (double)MAX(usual->calls, 1);
	double slower = (double)slow->total_ns / (double)MAX(usual->total_ns, 1) / more;

	return more > 1 && more >= slower ? REASON_MORE_CALLS
					  : waiting_or(REASON_SLOWER_CALLS, slow, usual);
}

static void consider(const struct search *search, GArray *candidates, struct candidate *candidate)
{
	if (candidate->finding.slow.total_ns >=
	    candidate->finding.usual.total_ns + search->least_extra_ns)
		g_array_append_vals(candidates, candidate, 1);
}

static int compare_candidates(const void *left, const void *right)
{
	uint64_t a = finding_extra_ns(&((const struct candidate *)left)->finding);
	uint64_t b = finding_extra_ns(&((const struct candidate *)right)->finding);

	return (a < b) - (a > b);
}

static void explain(const struct search *search, uint32_t slow_part, uint32_t usual_part,
		    uint32_t level)
{
	g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(struct candidate));
	bool has_callees = false;

	for (uint32_t i = 1; i < search->slow->len; i++) {
		struct part slow = part_at(search->slow, i);

		if (slow.parent != slow_part)
			continue;

		uint32_t match = find_child(search->usual, usual_part, slow.function);
		struct part usual = part_at(search->usual, match);

		has_callees = true;
		consider(search, candidates,
			 &(struct candidate){
				 { level, reason_for(&slow, &usual), slow, usual }, i, match });
	}
	if (has_callees || level == 0) {
		struct finding own = { level, REASON_OWN_TIME,
				       without_callees(search->slow, slow_part),
				       without_callees(search->usual, usual_part) };

		consider(search, candidates, &(struct candidate){ own, NO_PART, NO_PART });
	}
	g_array_sort(candidates, compare_candidates);
	for (guint i = 0; i < candidates->len; i++) {
		const struct candidate *candidate = &g_array_index(candidates, struct candidate, i);

		g_array_append_val(search->findings, candidate->finding);
		if (candidate->slow_part != NO_PART)
			explain(search, candidate->slow_part, candidate->usual_part, level + 1);
	}
}

GArray *findings_new(const struct kept_call *slow, const struct kept_call *usual)
{
	GArray *findings = g_array_new(FALSE, FALSE, sizeof(struct finding));

	if (slow->total_ns > usual->total_ns) {
		uint64_t tenth = (slow->total_ns - usual->total_ns + 9) / 10;

		explain(&(struct search){ slow->parts, usual->parts, tenth, findings }, 0, 0, 0);
	}
	return findings;
}

static void add_if_uncertain(GPtrArray *functions, const struct function *function)
{
	if (function_is_uncertain(function) && !g_ptr_array_find(functions, function->merged, NULL))
		g_ptr_array_add(functions, (void *)function->merged);
}

GPtrArray *findings_uncertain(const struct slowest *slowest)
{
	GPtrArray *functions = g_ptr_array_new();

	for (guint i = 0; i < slowest->longest.calls->len; i++) {
		const struct kept_call *call = slowest->longest.calls->pdata[i];
		g_autoptr(GArray) findings = findings_new(call, slowest_median(slowest));

		add_if_uncertain(functions, call->function);
		for (guint j = 0; j < findings->len; j++)
			add_if_uncertain(functions,
					 g_array_index(findings, struct finding, j).slow.function);
	}
	return functions;
}
