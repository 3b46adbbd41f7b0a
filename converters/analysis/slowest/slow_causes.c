#include "converters/analysis/slowest/slow_causes.h"

#define NO_PATH UINT32_MAX

/* Counted callees that took this long would have been found by several samples. */
enum {
	SAMPLED_WELL_NS = 10 * USUAL_SAMPLE_NS
};

struct cause_search {
	const struct slowest *slowest;
	const struct call_context *slow;
	const struct call_context *usual;
	uint64_t least_extra_ns;
	GArray *causes;
	bool is_thinned;
};

struct candidate {
	struct slow_cause cause;
	uint32_t slow_path;
	uint32_t usual_path;
};

static struct callee_path path_at(const struct call_context *context, uint32_t index)
{
	return index == NO_PATH ? (struct callee_path){ 0 } : context->paths[index];
}

/* The two calls may come from different builds. */
static uint32_t find_child(const struct call_context *context, uint32_t parent,
			   const struct function *function)
{
	for (uint32_t i = 1; i < context->path_count; i++)
		if (path_at(context, i).parent == parent &&
		    path_at(context, i).function->merged == function->merged)
			return i;
	return NO_PATH;
}

static struct callee_path without_callees(const struct call_context *context, uint32_t index)
{
	struct callee_path own = path_at(context, index);

	for (uint32_t i = 1; i < context->path_count; i++) {
		struct callee_path callee = path_at(context, i);

		if (callee.parent != index)
			continue;
		own.total_ns -= callee.total_ns;
		own.blocked_ns -= callee.blocked_ns;
		own.preempted_ns -= callee.preempted_ns;
	}
	return own;
}

/* Waiting is the reason if it makes up more than half of the difference. */
static enum reason waiting_or(enum reason otherwise, const struct callee_path *slow,
			      const struct callee_path *usual)
{
	uint64_t half_ns = (slow->total_ns - usual->total_ns) / 2;

	if (slow->blocked_ns > usual->blocked_ns + half_ns)
		return REASON_BLOCKED;
	return slow->preempted_ns > usual->preempted_ns + half_ns ? REASON_PREEMPTED : otherwise;
}

/* The reason is whichever grew by the larger factor: the number of calls, or the time of each. */
static enum reason reason_for(const struct cause_search *search, const struct callee_path *slow,
			      const struct callee_path *usual)
{
	if (search->is_thinned)
		return waiting_or(REASON_LONG_CALLS, slow, usual);
	if (slow->function->merged->counted_calls)
		return waiting_or(REASON_COUNTED, slow, usual);
	if (!usual->function)
		return REASON_ONLY_HERE;

	double more = (double)MAX(slow->calls, 1) / (double)MAX(usual->calls, 1);
	double slower = (double)slow->total_ns / (double)MAX(usual->total_ns, 1) / more;

	return more > 1 && more >= slower ? REASON_MORE_CALLS
					  : waiting_or(REASON_SLOWER_CALLS, slow, usual);
}

static bool may_be_counted_callees(const struct slowest *slowest, const struct slow_cause *own)
{
	/* Only the sums tell which functions have any. */
	bool may_have_any = slowest->lacks_sums ? slowest->has_samples
						: g_hash_table_contains(slowest->counting_callers,
									own->slow.function->merged);

	return may_have_any &&
	       (!slowest->has_samples || slow_cause_extra_ns(own) < SAMPLED_WELL_NS);
}

static void consider(const struct cause_search *search, GArray *candidates,
		     struct candidate *candidate)
{
	candidate->cause.is_thinned = search->is_thinned;
	if (candidate->cause.slow.total_ns >=
	    candidate->cause.usual.total_ns + search->least_extra_ns)
		g_array_append_vals(candidates, candidate, 1);
}

static int compare_candidates(const void *left, const void *right)
{
	uint64_t a = slow_cause_extra_ns(&((const struct candidate *)left)->cause);
	uint64_t b = slow_cause_extra_ns(&((const struct candidate *)right)->cause);

	return (a < b) - (a > b);
}

static void explain(const struct cause_search *search, uint32_t slow_path, uint32_t usual_path,
		    uint32_t level)
{
	g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(struct candidate));
	bool has_callees = false;

	for (uint32_t i = 1; i < search->slow->path_count; i++) {
		struct callee_path slow = path_at(search->slow, i);

		if (slow.parent != slow_path)
			continue;

		uint32_t match = find_child(search->usual, usual_path, slow.function);
		struct callee_path usual = path_at(search->usual, match);

		has_callees = true;
		consider(search, candidates,
			 &(struct candidate){
				 { level, reason_for(search, &slow, &usual), slow, .usual = usual },
				 i,
				 match });
	}
	if (has_callees || level == 0) {
		struct slow_cause own = { level, REASON_OWN_TIME,
					  without_callees(search->slow, slow_path),
					  .usual = without_callees(search->usual, usual_path) };

		if (search->is_thinned)
			own.reason = REASON_OWN_OR_SHORT;
		else if (may_be_counted_callees(search->slowest, &own))
			own.reason = REASON_OWN_OR_COUNTED;
		consider(search, candidates, &(struct candidate){ own, NO_PATH, NO_PATH });
	}
	g_array_sort(candidates, compare_candidates);
	for (guint i = 0; i < candidates->len; i++) {
		const struct candidate *candidate = &g_array_index(candidates, struct candidate, i);

		g_array_append_val(search->causes, candidate->cause);
		if (candidate->slow_path != NO_PATH)
			explain(search, candidate->slow_path, candidate->usual_path, level + 1);
	}
}

GArray *slow_causes_find(const struct slowest *slowest, const struct kept_call *slow)
{
	static const struct call_context no_call;
	GArray *causes = g_array_new(FALSE, FALSE, sizeof(struct slow_cause));
	const struct kept_call *usual = slowest_median(slowest);
	uint64_t usual_ns = usual ? usual->duration_ns : 0;

	if (slow->duration_ns > usual_ns) {
		struct cause_search search = { slowest,
					       slow->context,
					       usual ? usual->context : &no_call,
					       (slow->duration_ns - usual_ns + 9) / 10,
					       causes,
					       slow->flags & CALL_THINNED ||
						       (slow->flags & CALL_KEPT &&
							slowest->lacks_short_calls) };

		explain(&search, 0, usual ? 0 : NO_PATH, 0);
	}
	return causes;
}

static void add_if_uncertain(GPtrArray *functions, const struct function *function)
{
	if (function_is_uncertain(function) && !g_ptr_array_find(functions, function->merged, NULL))
		g_ptr_array_add(functions, (void *)function->merged);
}

GPtrArray *slow_causes_uncertain(const struct slowest *slowest)
{
	GPtrArray *functions = g_ptr_array_new();

	for (guint i = 0; i < slowest->longest.count; i++) {
		const struct kept_call *call = &slowest->longest.calls[i];
		g_autoptr(GArray) causes = slow_causes_find(slowest, call);

		add_if_uncertain(functions, call->site->function);
		for (guint j = 0; j < causes->len; j++)
			add_if_uncertain(functions,
					 g_array_index(causes, struct slow_cause, j).slow.function);
	}
	return functions;
}
