#include "converters/analysis/runs/comparison.h"

#include <math.h>
#include <stdlib.h>

#include "converters/model/plain_records.h"

/* So many standard errors of sampling are still noise. */
enum {
	NOISE_ERRORS = 3
};

struct sums {
	int64_t self[MEASURE_COUNT];
	/* From plays. */
	int64_t shared_ns; /* self time gained, less that given */
	int64_t counted_calls;
	int64_t samples;
	/* The squares of the standard errors that sampling gives the times, and the calls. */
	double time_variance;
	double calls_variance;
	bool ran;
	bool is_summary;
};

/* A consumer that adds up each function's own amounts, separately for each trace. */
struct sum_table {
	struct consumer consumer;
	uint32_t trace_count;
	GArray *by_trace[]; /* struct sums, by function index */
};

enum {
	TREE_BRANCH,
	SUMS_BRANCH
};

static struct sums *sums_of(const struct sum_table *table, uint32_t trace, uint32_t function)
{
	GArray *sums = table->by_trace[trace];

	if (function >= sums->len)
		g_array_set_size(sums, function + 1);
	return &g_array_index(sums, struct sums, function);
}

__attribute__((always_inline)) static inline void add_call(struct consumer *self,
							   struct thread *thread, struct call *call)
{
	struct sums *sums = sums_of((struct sum_table *)self, thread->process->trace->index,
				    call->function->index);

	if (G_UNLIKELY(call->flags & CALL_ESTIMATED)) {
		sums->ran |= call->count || call->total_ns;
		sums->shared_ns += call->self_ns;
		sums->counted_calls += call->count;
		sums->samples += call->samples;
	} else {
		sums->ran = true;
		sums->is_summary = call->flags & CALL_SUMMED;
	}
	sums->self[MEASURE_TIME] += call_self(call, MEASURE_TIME);
	sums->self[MEASURE_CALLS] += call_self(call, MEASURE_CALLS);
	for (int measure = FIRST_CHARGED_MEASURE;
	     (call->flags & CALL_MEASURED) && measure < MEASURE_COUNT; measure++)
		sums->self[measure] += call_self(call, measure);
}

static void add_sums(struct sums *to, const struct sums *from)
{
	to->ran |= from->ran;
	to->is_summary |= from->is_summary;
	to->shared_ns += from->shared_ns;
	to->counted_calls += from->counted_calls;
	to->samples += from->samples;
	for (int measure = 0; measure < MEASURE_COUNT; measure++)
		to->self[measure] += from->self[measure];
}

static void free_sums(struct sum_table *table)
{
	for (uint32_t i = 0; i < table->trace_count; i++)
		g_array_unref(table->by_trace[i]);
	g_free(table);
}

static void merge(struct consumer *self, struct consumer *clone, const struct run *shard)
{
	struct sum_table *into = (struct sum_table *)self, *from = (struct sum_table *)clone;
	uint32_t trace = shard->traces[0]->index;

	for (uint32_t i = 0; i < shard->function_count; i++)
		add_sums(sums_of(into, trace, shard->functions[i]->merged_into->index),
			 sums_of(from, trace, i));
	free_sums(from);
}

/* An empty table for as many traces as `like` has. */
static struct consumer *new_sums(const struct consumer *like)
{
	uint32_t count = ((const struct sum_table *)like)->trace_count;
	struct sum_table *table = g_malloc(sizeof(*table) + count * sizeof(GArray *));

	*table = (struct sum_table){
		{ .leave = add_call, .clone = new_sums, .merge = merge, .takes_sums = true }, count
	};
	for (uint32_t i = 0; i < count; i++)
		table->by_trace[i] = g_array_new(FALSE, TRUE, sizeof(struct sums));
	return &table->consumer;
}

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

	add_call(branches[SUMS_BRANCH], thread, call);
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
		.trace_counts = { old_traces, new_traces },
		.gates = gates,
		.tree = path_tree_new(columns, G_N_ELEMENTS(columns), max_depth),
		.measures = 1U << measure | 1U << MEASURE_CALLS,
		.sums = (struct sum_table *)new_sums(
			&(struct sum_table){ .trace_count = traces }.consumer),
		.changes = g_array_new(FALSE, FALSE, sizeof(struct change)),
	};
	for (uint32_t i = 0; i < gates->len; i++)
		comparison->measures |= 1U << g_array_index(gates, struct gate, i).measure;
	comparison->fanout.branches[TREE_BRANCH] = &comparison->tree->consumer;
	comparison->fanout.branches[SUMS_BRANCH] = &comparison->sums->consumer;
	fanout_init(&comparison->fanout);
	comparison->fanout.consumer.take_plain = take_plain;
	return comparison;
}

void comparison_free(struct comparison *comparison)
{
	free_sums(comparison->sums);
	g_array_unref(comparison->changes);
	path_tree_free(comparison->tree);
	g_free(comparison);
}

/* Joins the builds of each function, and puts the trace's total after the last function. */
static void merge_sums(struct comparison *comparison, const struct run *run, uint32_t trace)
{
	struct sums *total = sums_of(comparison->sums, trace, run->function_count);

	for (uint32_t i = 0; i < run->function_count; i++)
		add_sums(total, sums_of(comparison->sums, trace, i));
	for (uint32_t i = 0; i < run->function_count; i++)
		if (run->functions[i]->merged->index != i)
			add_sums(sums_of(comparison->sums, trace, run->functions[i]->merged->index),
				 sums_of(comparison->sums, trace, i));
}

/* The mean time that a sample gave to a counted function of the trace. */
static double sample_worth_ns(const struct comparison *comparison, const struct run *run,
			      uint32_t trace)
{
	double gained_ns = USUAL_SAMPLE_NS, samples = 1;

	for (uint32_t i = 0; i < run->function_count; i++) {
		const struct sums *sums = sums_of(comparison->sums, trace, i);

		if (run->functions[i]->merged->index == i && sums->shared_ns > 0) {
			gained_ns += (double)sums->shared_ns;
			samples += (double)sums->samples;
		}
	}
	return gained_ns / samples;
}

/* A number n of samples varies by its root, but no time errs by more than what was shared out. */
static double time_variance(const struct sums *sums, double worth_ns)
{
	double error_ns =
		fmin(worth_ns * sqrt((double)sums->samples + 1),
		     fabs((double)sums->shared_ns) + (sums->counted_calls ? worth_ns : 0));

	return error_ns * error_ns;
}

static void estimate_errors(struct comparison *comparison, const struct run *run, uint32_t trace)
{
	struct sums *total = sums_of(comparison->sums, trace, run->function_count);

	/* A summary does not tell which part of a function's time came from its samples. */
	for (uint32_t i = 0; i < run->function_count; i++) {
		struct sums *sums = sums_of(comparison->sums, trace, i);

		if (sums->is_summary && sums->samples)
			sums->shared_ns = sums->self[MEASURE_TIME];
	}

	double worth_ns = sample_worth_ns(comparison, run, trace);

	total->time_variance = time_variance(total, worth_ns);
	for (uint32_t i = 0; i < run->function_count; i++) {
		struct sums *sums = sums_of(comparison->sums, trace, i);
		double counted_calls = (double)sums->counted_calls;

		sums->time_variance = time_variance(sums, worth_ns);
		if (run->functions[i]->calls_estimated)
			sums->calls_variance =
				counted_calls * counted_calls / (double)(sums->samples + 1);
		total->calls_variance += sums->calls_variance;
	}
}

static double variance_of(const struct sums *sums, enum measure measure)
{
	if (measure == MEASURE_CALLS)
		return sums->calls_variance;
	return measure_specs[measure].unit->is_noisy ? sums->time_variance : 0;
}

static struct change compare(const struct comparison *comparison, uint32_t function,
			     enum measure measure)
{
	struct change change = { 0 };
	g_autofree int64_t *selves = g_new(int64_t, comparison->sums->trace_count);
	g_autofree int64_t *calls = g_new(int64_t, comparison->sums->trace_count);
	bool ran[SIDE_COUNT] = { false, false };
	bool is_time = measure_specs[measure].unit->is_noisy;
	double variance = 0;
	uint32_t trace = 0;

	for (int side = 0; side < SIDE_COUNT; side++) {
		for (uint32_t i = 0; i < comparison->trace_counts[side]; i++) {
			const struct sums *sums = sums_of(comparison->sums, trace++, function);

			/* A filter can keep time that a play takes, without the calls that had it.
			 */
			selves[i] = is_time ? MAX(sums->self[measure], 0) : sums->self[measure];
			variance += variance_of(sums, measure) / comparison->trace_counts[side] /
				    comparison->trace_counts[side];
			change.calls_estimated |= sums->calls_variance > 0;
			calls[i] = sums->self[MEASURE_CALLS];
			ran[side] |= sums->ran;
		}
		change.self[side] = spread_of(selves, comparison->trace_counts[side]);
		change.calls[side] = spread_of(calls, comparison->trace_counts[side]).median;
	}
	change.is_sampling_noise = variance > 0 && (double)llabs(change_amount(&change)) <=
							   NOISE_ERRORS * sqrt(variance);
	/* An estimate can give a few calls to one side only. */
	if (ran[SIDE_OLD] != ran[SIDE_NEW] && !(change.calls_estimated && change.is_sampling_noise))
		change.verdict = ran[SIDE_NEW] ? VERDICT_NEW : VERDICT_GONE;
	else if (!change.is_sampling_noise &&
		 (spread_exceeds(&change.self[SIDE_NEW], &change.self[SIDE_OLD], 0) ||
		  spread_exceeds(&change.self[SIDE_OLD], &change.self[SIDE_NEW], 0)))
		change.verdict = VERDICT_CHANGED;
	else if (change_amount(&change))
		change.verdict = VERDICT_NOISE;
	return change;
}

static double path_change(const struct comparison *comparison, uint32_t path)
{
	const int64_t *weights = path_weights(comparison->tree, path);

	return (double)weights[COMPARISON_NEW] / comparison->trace_counts[SIDE_NEW] -
	       (double)weights[COMPARISON_OLD] / comparison->trace_counts[SIDE_OLD];
}

/* Sets each change's path. `changes` must still be indexed by function. */
static void find_paths(struct comparison *comparison)
{
	for (uint32_t path = 1; path < comparison->tree->count; path++) {
		uint32_t function = comparison->tree->paths[path].function->index;

		if (function >= comparison->changes->len)
			continue;

		struct change *change =
			&g_array_index(comparison->changes, struct change, function);
		double lead = path_change(comparison, path) - path_change(comparison, change->path);

		if (lead * (double)change_amount(change) > 0)
			change->path = path;
	}
}

static int compare_changes(const void *left, const void *right)
{
	const struct change *a = left;
	const struct change *b = right;
	int64_t lead = llabs(change_amount(b)) - llabs(change_amount(a));

	return lead ? (lead > 0) - (lead < 0) : strcmp(a->function->name, b->function->name);
}

static void list_changes(struct comparison *comparison, const struct run *run)
{
	GArray *changes = comparison->changes;

	for (uint32_t i = 0; i < run->function_count; i++) {
		struct change change = compare(comparison, i, comparison->measure);

		change.function = run->functions[i];
		change.calls_estimated |= change.function->calls_estimated;
		if (comparison->measure == MEASURE_TIME)
			change.doubt = function_doubt(change.function);
		g_array_append_val(changes, change);
	}
	find_paths(comparison);
	for (uint32_t i = changes->len; i-- > 0;) {
		const struct change *change = &g_array_index(changes, struct change, i);

		if (change->function->merged != change->function || change->verdict == VERDICT_SAME)
			g_array_remove_index_fast(changes, i);
	}
	g_array_sort(changes, compare_changes);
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

int comparison_finish(struct comparison *comparison, struct run *run, struct error *error)
{
	uint32_t fewest_traces =
		MIN(comparison->trace_counts[SIDE_OLD], comparison->trace_counts[SIDE_NEW]);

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
	for (uint32_t i = 0; i < comparison->sums->trace_count; i++) {
		merge_sums(comparison, run, i);
		estimate_errors(comparison, run, i);
	}
	if (comparison->gates->len && check_gates_can_decide(comparison, run, error) < 0)
		return -1;
	path_tree_finish(comparison->tree, run);
	list_changes(comparison, run);
	comparison->whole = compare(comparison, run->function_count, comparison->measure);
	for (uint32_t i = 0; i < comparison->gates->len; i++) {
		struct gate *gate = &g_array_index(comparison->gates, struct gate, i);

		gate->whole = compare(comparison, run->function_count, gate->measure);
		gate->failed = !gate->whole.is_sampling_noise &&
			       spread_exceeds(&gate->whole.self[SIDE_NEW],
					      &gate->whole.self[SIDE_OLD], gate->limit_percent);
		comparison->failed |= gate->failed;
	}
	return 0;
}
