/* Adds up each function's own amounts, separately for each trace. */
#ifndef CTRACE_RUN_SUMS_H
#define CTRACE_RUN_SUMS_H

#include <glib.h>

#include "converters/analysis/idle_time.h"

struct sums {
	int64_t self[MEASURE_COUNT];
	/* From plays. */
	int64_t shared_ns; /* self time gained, less that given */
	int64_t counted_calls;
	int64_t samples;
	/* The squares of the standard errors that sampling gives the times, and the calls. */
	double time_variance;
	double calls_variance;
	GHashTable *waits; /* see idle_time.h */
	bool ran;
	bool is_summary;
};

struct sum_table {
	struct consumer consumer;
	uint32_t trace_count;
	GArray *by_trace[]; /* struct sums, by function index */
};

struct sum_table *sum_table_new(uint32_t trace_count);
void sum_table_free(struct sum_table *table);

/*
 * After reading: joins the builds of each function, works out the errors of sampling, and puts each
 * trace's total after its last function.
 */
void sum_table_finish(struct sum_table *table, const struct run *run);

static inline struct sums *sums_of(const struct sum_table *table, uint32_t trace, uint32_t function)
{
	GArray *sums = table->by_trace[trace];

	if (function >= sums->len)
		g_array_set_size(sums, function + 1);
	return &g_array_index(sums, struct sums, function);
}

/* The consumer's leave. It is inline, so that a fanout's take_plain can use it. */
__attribute__((always_inline)) static inline void
sum_table_leave(struct consumer *self, struct thread *thread, struct call *call)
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
	if (call_self(call, AMOUNT_WAITED))
		idle_time_add(&sums->waits, thread, call, false);
}

#endif
