#include "converters/analysis/runs/run_sums.h"

#include <math.h>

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

void sum_table_free(struct sum_table *table)
{
	for (uint32_t i = 0; i < table->trace_count; i++)
		g_array_unref(table->by_trace[i]);
	g_free(table);
}

static void merge(struct consumer *self, struct consumer *clone, const struct run *shard)
{
	struct sum_table *into = (struct sum_table *)self, *from = (struct sum_table *)clone;
	uint32_t trace = shard->traces[0]->index;

	for (uint32_t i = 0; i < shard->function_count; i++) {
		struct sums *ours = sums_of(into, trace, shard->functions[i]->merged_into->index);

		add_sums(ours, sums_of(from, trace, i));
		idle_time_merge(&ours->waits, &sums_of(from, trace, i)->waits);
	}
	sum_table_free(from);
}

static struct consumer *clone_table(const struct consumer *like)
{
	return &sum_table_new(((const struct sum_table *)like)->trace_count)->consumer;
}

static void clear_sums(void *sums)
{
	g_clear_pointer(&((struct sums *)sums)->waits, g_hash_table_unref);
}

struct sum_table *sum_table_new(uint32_t trace_count)
{
	struct sum_table *table = g_malloc(sizeof(*table) + trace_count * sizeof(GArray *));

	*table = (struct sum_table){ { .leave = sum_table_leave,
				       .clone = clone_table,
				       .merge = merge,
				       .takes_sums = true },
				     trace_count };
	for (uint32_t i = 0; i < trace_count; i++) {
		table->by_trace[i] = g_array_new(FALSE, TRUE, sizeof(struct sums));
		g_array_set_clear_func(table->by_trace[i], clear_sums);
	}
	return table;
}

static void leave_out_idle(struct sum_table *table, const struct run *run, uint32_t trace)
{
	for (uint32_t i = 0; i < run->function_count; i++) {
		struct sums *sums = sums_of(table, trace, i);
		uint64_t idle_ns = idle_time_take(&sums->waits).self_ns;

		sums->self[MEASURE_TIME] -= idle_ns;
		sums->self[MEASURE_BLOCKED] -= idle_ns;
	}
}

static void merge_sums(struct sum_table *table, const struct run *run, uint32_t trace)
{
	struct sums *total = sums_of(table, trace, run->function_count);

	for (uint32_t i = 0; i < run->function_count; i++)
		add_sums(total, sums_of(table, trace, i));
	for (uint32_t i = 0; i < run->function_count; i++)
		if (run->functions[i]->merged->index != i)
			add_sums(sums_of(table, trace, run->functions[i]->merged->index),
				 sums_of(table, trace, i));
}

/* The mean time that a sample gave to a counted function of the trace. */
static double sample_worth_ns(const struct sum_table *table, const struct run *run, uint32_t trace)
{
	double gained_ns = USUAL_SAMPLE_NS, samples = 1;

	for (uint32_t i = 0; i < run->function_count; i++) {
		const struct sums *sums = sums_of(table, trace, i);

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

/* Most of a counted function's time comes from its samples, and the pieces that they begin. */
static double counted_variance(const struct sums *sums, double worth_ns)
{
	double samples = (double)sums->samples + 1;
	double counted_ns = (double)sums->self[MEASURE_TIME] * (double)sums->counted_calls /
			    (double)MAX(sums->self[MEASURE_CALLS], 1);

	return fmax(time_variance(sums, worth_ns), counted_ns * counted_ns / samples);
}

static void estimate_errors(struct sum_table *table, const struct run *run, uint32_t trace)
{
	struct sums *total = sums_of(table, trace, run->function_count);

	/* A summary does not tell which part of a function's time came from its samples. */
	for (uint32_t i = 0; i < run->function_count; i++) {
		struct sums *sums = sums_of(table, trace, i);

		if (sums->is_summary && sums->samples)
			sums->shared_ns = sums->self[MEASURE_TIME];
	}

	double worth_ns = sample_worth_ns(table, run, trace);

	total->time_variance = time_variance(total, worth_ns);
	for (uint32_t i = 0; i < run->function_count; i++) {
		struct sums *sums = sums_of(table, trace, i);
		double counted_calls = (double)sums->counted_calls;

		sums->time_variance = counted_variance(sums, worth_ns);
		if (run->functions[i]->calls_estimated)
			sums->calls_variance =
				counted_calls * counted_calls / (double)(sums->samples + 1);
		total->calls_variance += sums->calls_variance;
	}
}

void sum_table_finish(struct sum_table *table, const struct run *run)
{
	for (uint32_t i = 0; i < table->trace_count; i++) {
		if (run->gathers_idle)
			leave_out_idle(table, run, i);
		merge_sums(table, run, i);
		estimate_errors(table, run, i);
	}
}
