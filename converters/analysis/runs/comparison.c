#include "converters/analysis/runs/comparison.h"

#include <math.h>
#include <stdlib.h>

#include "converters/analysis/runs/function_tests.h"
#include "converters/analysis/runs/run_sums.h"
#include "converters/model/plain_records.h"

enum {
	TREE_BRANCH,
	SUMS_BRANCH
};

/* These three do what the fanout would, but with the callbacks inlined. */

static inline void enter_plain(struct consumer *self, struct thread *thread, struct call *call)
{
	path_tree_enter((struct path_tree *)((struct fanout *)self)->branches[TREE_BRANCH], thread,
			call);
}

__attribute__((always_inline)) static inline void
leave_plain(struct consumer *self, struct thread *thread, struct call *call)
{
	struct consumer **branches = ((struct fanout *)self)->branches;

	sum_table_leave(branches[SUMS_BRANCH], thread, call);
	path_tree_leave((struct path_tree *)branches[TREE_BRANCH], thread, call);
}

static void take_plain(struct consumer *self, struct plain_records *records)
{
	plain_records_take(records, self, enter_plain, leave_plain);
}

struct comparison *comparison_new(uint32_t old_traces, uint32_t new_traces, enum measure measure,
				  GArray *gates, uint32_t max_depth)
{
	struct comparison *comparison = g_new(struct comparison, 1);
	uint32_t traces = old_traces + new_traces;
	const struct path_column columns[] = {
		[COMPARISON_OLD] = { measure, 0, old_traces },
		[COMPARISON_NEW] = { measure, old_traces, traces },
		[COMPARISON_NEW_CALLS] = { MEASURE_CALLS, old_traces, traces },
	};

	*comparison = (struct comparison){
		.measure = measure,
		.design.runs = { old_traces, new_traces },
		.gates =
			gates ? g_array_ref(gates) : g_array_new(FALSE, FALSE, sizeof(struct gate)),
		.tree = path_tree_new(columns, G_N_ELEMENTS(columns), max_depth),
		.measures = 1U << measure | 1U << MEASURE_CALLS,
		.sums = sum_table_new(traces),
		.changes = g_array_new(FALSE, FALSE, sizeof(struct change)),
	};
	for (uint32_t i = 0; gates && i < gates->len; i++)
		comparison->measures |= 1U << g_array_index(gates, struct gate, i).measure;
	comparison->fanout.branches[TREE_BRANCH] = &comparison->tree->consumer;
	comparison->fanout.branches[SUMS_BRANCH] = &comparison->sums->consumer;
	fanout_init(&comparison->fanout);
	comparison->fanout.consumer.take_plain = take_plain;
	return comparison;
}

void comparison_free(struct comparison *comparison)
{
	sum_table_free(comparison->sums);
	g_array_unref(comparison->gates);
	g_free(comparison->design.pairs);
	g_array_unref(comparison->changes);
	path_tree_free(comparison->tree);
	g_free(comparison);
}

/* One function's amount in each trace, or the whole run's. The caller frees it. */
static struct amount *amounts_of(const struct comparison *comparison, uint32_t function,
				 enum measure measure)
{
	struct amount *amounts = g_new0(struct amount, comparison->sums->trace_count);

	for (uint32_t i = 0; i < comparison->sums->trace_count; i++) {
		const struct sums *sums = sums_of(comparison->sums, i, function);

		amounts[i] = (struct amount){ sums->self[measure],
					      measure == MEASURE_CALLS ? sums->calls_variance : 0 };
		/* A filter can keep time that a play takes, without the calls that had it. */
		if (measure_specs[measure].unit->is_noisy)
			amounts[i] =
				(struct amount){ MAX(sums->self[measure], 0), sums->time_variance };
	}
	return amounts;
}

static struct change judge(const struct comparison *comparison, uint32_t function,
			   const struct estimate *estimate)
{
	const struct design *design = &comparison->design;
	struct amount *calls = amounts_of(comparison, function, MEASURE_CALLS);
	struct change change = { .self = *estimate };
	uint32_t ran[SIDE_COUNT] = { 0, 0 };

	for (uint32_t i = 0; i < design_run_count(design); i++) {
		ran[design_side(design, i)] += sums_of(comparison->sums, i, function)->ran;
		change.calls_estimated |= calls[i].variance > 0;
	}
	for (int side = 0; side < SIDE_COUNT; side++)
		change.calls[side] = amounts_median(design, calls, side);
	g_free(calls);

	bool is_clear = estimate->low > 0 || estimate->high < 0;
	enum side busy = ran[SIDE_NEW] ? SIDE_NEW : SIDE_OLD;
	/*
	 * Chance can give one side a function that only some runs call, or a few estimated calls.
	 */
	bool is_steady = ran[busy] == design->runs[busy] && !change.calls_estimated;

	if (ran[busy] && !ran[!busy] && (is_clear || is_steady))
		change.verdict = busy == SIDE_NEW ? VERDICT_NEW : VERDICT_GONE;
	else if (is_clear)
		change.verdict = VERDICT_CHANGED;
	else if (change_amount(&change))
		change.verdict = VERDICT_NOISE;
	return change;
}

static struct change compare_wholes(const struct comparison *comparison, const struct run *run,
				    enum measure measure)
{
	g_autofree struct amount *amounts = amounts_of(comparison, run->function_count, measure);
	struct estimate estimate =
		estimate_alone(&comparison->design, amounts, measure_specs[measure].unit->is_noisy);

	return judge(comparison, run->function_count, &estimate);
}

static double path_change(const struct comparison *comparison, uint32_t path)
{
	const int64_t *weights = path_weights(comparison->tree, path);

	return (double)weights[COMPARISON_NEW] / comparison->design.runs[SIDE_NEW] -
	       (double)weights[COMPARISON_OLD] / comparison->design.runs[SIDE_OLD];
}

static void find_paths(struct comparison *comparison, const struct run *run)
{
	struct change **by_function = g_new0(struct change *, run->function_count + 1);

	for (uint32_t i = 0; i < comparison->changes->len; i++) {
		struct change *change = &g_array_index(comparison->changes, struct change, i);

		by_function[change->function->index] = change;
	}
	for (uint32_t path = 1; path < comparison->tree->count; path++) {
		uint32_t function = comparison->tree->paths[path].function->index;
		struct change *change =
			function < run->function_count ? by_function[function] : NULL;

		if (!change)
			continue;

		double lead = path_change(comparison, path) - path_change(comparison, change->path);

		/* A machine that was slower for one side can turn all the paths' changes round. */
		if (!change->path || lead * (double)change_amount(change) > 0)
			change->path = path;
	}
	g_free(by_function);
}

static int compare_changes(const void *left, const void *right)
{
	const struct change *a = left;
	const struct change *b = right;
	int64_t lead = llabs(change_amount(b)) - llabs(change_amount(a));

	if (change_is_real(a) != change_is_real(b))
		return change_is_real(a) ? -1 : 1;
	return lead ? (lead > 0) - (lead < 0) : strcmp(a->function->name, b->function->name);
}

static void list_changes(struct comparison *comparison, const struct run *run)
{
	g_autoptr(GPtrArray) functions = g_ptr_array_new();
	g_autoptr(GPtrArray) amounts = g_ptr_array_new_with_free_func(g_free);

	for (uint32_t i = 0; i < run->function_count; i++) {
		if (run->functions[i]->merged != run->functions[i])
			continue;
		g_ptr_array_add(functions, run->functions[i]);
		g_ptr_array_add(amounts, amounts_of(comparison, i, comparison->measure));
	}

	g_autofree struct estimate *estimates = estimate_functions(
		&comparison->design, amounts, measure_specs[comparison->measure].unit->is_noisy);

	for (uint32_t i = 0; i < functions->len; i++) {
		const struct function *function = functions->pdata[i];
		struct change change = judge(comparison, function->index, &estimates[i]);

		change.function = function;
		change.calls_estimated |= function->calls_estimated;
		if (comparison->measure == MEASURE_TIME)
			change.doubt = function_doubt(function);
		/* A function that came or went is no news if it has none of the measure. */
		if (change.verdict != VERDICT_SAME &&
		    (change_amount(&change) || comparison->measure == MEASURE_TIME))
			g_array_append_val(comparison->changes, change);
	}
	find_paths(comparison, run);
	g_array_sort(comparison->changes, compare_changes);
}

/* The process's recording options that filter calls, normalised so that they can be compared. */
static char *filters_of(const struct process *process)
{
	GString *filters = g_string_new("");
	g_auto(GStrv) words = NULL;

	g_shell_parse_argv(process->options, NULL, &words, NULL);
	for (char **word = words; word && *word; word++) {
		if (!g_regex_match_simple("^--(inside|not-inside|depth)(=|$)", *word, 0, 0))
			continue;
		g_string_append_printf(filters, "%s%s", filters->len ? " " : "", *word);
		if (!strchr(*word, '=') && word[1])
			g_string_append_printf(filters, "=%s", *++word);
	}
	return g_string_free(filters, FALSE);
}

static int check_same_filters(const struct run *run, struct error *error)
{
	for (uint32_t i = 1; run->filtered && i < run->process_count; i++) {
		g_autofree char *before = filters_of(run->processes[i - 1]);
		g_autofree char *these = filters_of(run->processes[i]);

		if (strcmp(before, these) != 0)
			return error_set(error, 0,
					 "--fail-above cannot compare recordings with different "
					 "filters: '%s' and '%s'",
					 before, these);
	}
	return 0;
}

static int check_gates_can_decide(const struct comparison *comparison, const struct run *run,
				  struct error *error)
{
	if (!run->complete)
		return error_set(error, 0, "--fail-above cannot pass an incomplete trace");
	for (uint32_t i = 0; i < comparison->gates->len; i++) {
		enum measure measure = g_array_index(comparison->gates, struct gate, i).measure;
		/* Without samples, time lies with the wrong functions, but the whole is right. */
		bool is_misplaced = run->lacks_sampler && run->reading_filters &&
				    measure_specs[measure].unit->is_noisy;

		if (run->partial_measures & 1U << measure || is_misplaced)
			return error_set(
				error, 0,
				"--fail-above cannot judge '%s': some of its amounts are missing",
				measure_specs[measure].name);
	}
	if (check_same_filters(run, error) < 0)
		return -1;
	for (uint32_t i = 0; i < comparison->sums->trace_count; i++)
		if (!sums_of(comparison->sums, i, run->function_count)->ran)
			return error_set(error, 0, "--fail-above has no calls to judge in '%s'",
					 run->traces[i]->path);
	return 0;
}

static void warn_of_repeats(const struct design *design, struct run *run)
{
	for (uint32_t i = 0; i < run->trace_count; i++) {
		const struct trace *trace = run->traces[i];

		for (uint32_t j = design_first_run(design, design_side(design, i)); j < i; j++)
			if (trace->has_origin &&
			    run->traces[j]->origin_unix_ns == trace->origin_unix_ns)
				run_warn(run,
					 "%s repeats a run of its side, so the intervals are too "
					 "narrow",
					 trace->path);
	}
}

static void find_pairs(struct design *design, const struct run *run)
{
	int64_t *starts_ns = g_new(int64_t, run->trace_count);
	bool are_known = true;

	for (uint32_t i = 0; i < run->trace_count; i++) {
		are_known &= run->traces[i]->has_origin;
		starts_ns[i] = run->traces[i]->origin_unix_ns;
	}
	if (are_known)
		design_find_pairs(design, starts_ns);
	g_free(starts_ns);
}

/* A thread that is idle in some runs only would otherwise pass for a change. */
static bool are_alike_in_idleness(const struct run *run)
{
	uint32_t *counts = g_new0(uint32_t, run->trace_count);
	bool are_alike = true;

	for (uint32_t i = 0; i < run->thread_count; i++)
		counts[run->threads[i]->process->trace->index] += run->threads[i]->idle_threads;
	for (uint32_t i = 1; i < run->trace_count; i++)
		are_alike &= counts[i] == counts[0];
	g_free(counts);
	return are_alike;
}

int comparison_finish(struct comparison *comparison, struct run *run, struct error *error)
{
	uint32_t fewest_traces =
		MIN(comparison->design.runs[SIDE_OLD], comparison->design.runs[SIDE_NEW]);

	for (int measure = 0; measure < MEASURE_COUNT; measure++) {
		if (!(comparison->measures & 1U << measure))
			continue;
		if (run_require_measure(run, measure, error) < 0)
			return -1;
		if (measure_specs[measure].unit->is_noisy && fewest_traces < 3)
			run_warn(run,
				 "times vary from run to run, and so few traces cannot tell noise "
				 "from change: record five a side and give OLD... --vs NEW...");
	}
	run->gathers_idle = run->gathers_idle && are_alike_in_idleness(run);
	sum_table_finish(comparison->sums, run);
	if (comparison->gates->len && check_gates_can_decide(comparison, run, error) < 0)
		return -1;
	path_tree_finish(comparison->tree, run);
	warn_of_repeats(&comparison->design, run);
	find_pairs(&comparison->design, run);
	list_changes(comparison, run);
	comparison->whole = compare_wholes(comparison, run, comparison->measure);
	for (uint32_t i = 0; i < comparison->gates->len; i++) {
		struct gate *gate = &g_array_index(comparison->gates, struct gate, i);

		gate->whole = compare_wholes(comparison, run, gate->measure);
		gate->failed = gate_is_exceeded_by(gate, gate->whole.self.low);
		comparison->failed |= gate->failed;
	}
	return 0;
}
