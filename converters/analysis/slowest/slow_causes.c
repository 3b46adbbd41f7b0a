#include "converters/analysis/slowest/slow_causes.h"

#define NO_PATH UINT32_MAX

enum {
	/* Counted callees that took this long would have been found by several samples. */
	SAMPLED_WELL_NS = 10 * USUAL_SAMPLE_NS,
	LEAST_PEERS = 3,
	LEAST_SHARE = 10,
	LEAST_SHARE_WITH_PREEMPTION = 25
};

struct cause_search {
	const struct slowest *slowest;
	const struct call_context *slow;
	const struct call_context *usual;
	uint64_t least_extra_ns;
	GArray *causes;
	bool is_thinned;
	struct slow_cause off_cpu;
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
		own.total_ns -= MIN(callee.total_ns, own.total_ns);
		own.blocked_ns -= MIN(callee.blocked_ns, own.blocked_ns);
	}
	own.total_ns -= MIN(own.unlisted_ns, own.total_ns);
	return own;
}

/* Waiting is the reason if it makes up more than half of the difference. */
static enum reason waiting_or(enum reason otherwise, const struct callee_path *slow,
			      const struct callee_path *usual)
{
	uint64_t half_ns = (slow->total_ns - usual->total_ns) / 2;

	return slow->blocked_ns > usual->blocked_ns + half_ns ? REASON_BLOCKED : otherwise;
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

/* Only a cause that no other explains stands for a function's self time. */
static bool is_uncertain(const struct slow_cause *cause, bool is_last)
{
	return cause->reason == REASON_GAPS ||
	       (cause->slow.sampled_ns > cause->slow.total_ns / 2 &&
		cause->slow.samples < ENOUGH_SAMPLES) ||
	       (is_last && cause->reason != REASON_PREEMPTED &&
		function_is_uncertain(cause->slow.function));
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
	if (level == 0)
		consider(search, candidates,
			 &(struct candidate){ search->off_cpu, NO_PATH, NO_PATH });
	g_array_sort(candidates, compare_candidates);
	for (guint i = 0; i < candidates->len; i++) {
		const struct candidate *candidate = &g_array_index(candidates, struct candidate, i);
		guint index = search->causes->len;

		g_array_append_val(search->causes, candidate->cause);
		if (candidate->slow_path != NO_PATH)
			explain(search, candidate->slow_path, candidate->usual_path, level + 1);
		g_array_index(search->causes, struct slow_cause, index).is_uncertain =
			is_uncertain(&candidate->cause, search->causes->len == index + 1);
	}
}

static bool is_thinned(const struct slowest *slowest, const struct kept_call *call)
{
	return call->flags & CALL_THINNED ||
	       (call->flags & CALL_KEPT && slowest->lacks_short_calls);
}

/*
 * Returns a copy of the call's context, to g_free(), whose paths lack the gaps that may be
 * preemption. `cause` gets those gaps, or else the time that the call is known to be preempted.
 */
static struct call_context *without_preemption(const struct slowest *slowest,
					       const struct kept_call *call,
					       struct slow_cause *cause)
{
	struct call_context *context =
		g_memdup2(call->context,
			  sizeof *context + call->context->path_count * sizeof *context->paths);
	struct callee_path *paths = context->paths;
	uint64_t most_ns = 0;

	*cause = (struct slow_cause){
		.reason = REASON_PREEMPTED,
		.slow = { paths->function, .calls = 1, .total_ns = context->preempted_ns },
	};
	for (uint32_t i = 0; i < context->path_count && !is_thinned(slowest, call); i++) {
		const struct function *function = paths[i].function;
		uint64_t gap_ns = MIN(paths[i].gap_ns, paths[i].total_ns);

		if (!gap_ns || paths[i].has_waited ||
		    !habits_allow_preemption(slowest->habits, function))
			continue;
		cause->reason = REASON_GAPS;
		cause->slow.gaps += paths[i].gaps;
		cause->slow.total_ns += gap_ns;
		if (gap_ns > most_ns) {
			most_ns = gap_ns;
			cause->slow.function = function;
			cause->gap_path = i;
		}
		for (uint32_t up = i; up != NO_PATH; up = up ? paths[up].parent : NO_PATH)
			paths[up].total_ns -= MIN(gap_ns, paths[up].total_ns);
	}
	return context;
}

static void choose_peers(struct explanation *explanation, const struct slowest *slowest,
			 const struct kept_call *slow)
{
	const struct call_kind *all = &slowest->kinds.all;
	const struct call_kind *kind = call_kinds_find(&slowest->kinds, slow);
	const struct kept_call *usual = call_kind_median(all);
	const struct kept_call *like = kind ? call_kind_median(kind) : NULL;

	*explanation = (struct explanation){ .peers = all, .kind = kind, .usual = usual };
	if (like &&
	    (like->flags & CALL_ORDINARY ? call_kinds_find(&slowest->kinds, usual ?: like) != kind
					 : kind->durations.count >= LEAST_PEERS &&
						   kind->durations.count < all->durations.count)) {
		explanation->peers = kind;
		explanation->usual = like;
	}
	if (!explanation->usual)
		return;

	uint64_t usual_ns = explanation->usual->duration_ns;
	/* Then what makes its kind slow matters more than how it differs. */
	bool is_slow_kind = usual && usual_ns / 2 > usual->duration_ns;

	explanation->is_usual =
		slow->duration_ns <= usual_ns + (is_slow_kind ? usual_ns : usual_ns / LEAST_SHARE);
}

/* Preemption must not hide what else the call did, nor make a cause of every trifle. */
static uint64_t least_extra_ns(uint64_t extra_ns, const struct slow_cause *off_cpu)
{
	uint64_t off_ns =
		off_cpu->slow.total_ns - MIN(off_cpu->usual.total_ns, off_cpu->slow.total_ns);
	uint64_t rest_ns = extra_ns - MIN(off_ns, extra_ns);

	return MAX((rest_ns + LEAST_SHARE - 1) / LEAST_SHARE,
		   extra_ns / LEAST_SHARE_WITH_PREEMPTION + 1);
}

struct explanation slow_causes_find(const struct slowest *slowest, const struct kept_call *slow)
{
	static const struct call_context no_call;
	struct explanation explanation;
	struct cause_search search = { slowest, .is_thinned = is_thinned(slowest, slow) };
	struct slow_cause usual_off_cpu = { 0 };

	choose_peers(&explanation, slowest, slow);

	const struct kept_call *usual =
		explanation_has_difference(&explanation) ? explanation.usual : NULL;
	uint64_t extra_ns = slow->duration_ns - (usual ? usual->duration_ns : 0);
	g_autofree struct call_context *slow_rest =
		without_preemption(slowest, slow, &search.off_cpu);
	g_autofree struct call_context *usual_rest =
		usual ? without_preemption(slowest, usual, &usual_off_cpu) : NULL;

	search.slow = slow_rest;
	search.usual = usual_rest ?: &no_call;
	search.off_cpu.usual = usual_off_cpu.slow;
	search.least_extra_ns = least_extra_ns(extra_ns, &search.off_cpu);
	search.causes = explanation.causes = g_array_new(FALSE, FALSE, sizeof(struct slow_cause));
	explain(&search, 0, usual ? 0 : NO_PATH, 0);
	return explanation;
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
		g_auto(Explanation) explanation = slow_causes_find(slowest, call);
		const GArray *causes = explanation.causes;

		add_if_uncertain(functions, call->site->function);
		for (guint j = 0; j < causes->len; j++)
			add_if_uncertain(functions,
					 g_array_index(causes, struct slow_cause, j).slow.function);
	}
	return functions;
}
