#include "converters/analysis/cpu/workload.h"

static struct thread_work *work_of(struct workload *workload, struct thread *thread,
				   uint64_t begin_ns, bool begins_resumed)
{
	if (!thread->data) {
		struct thread_work first = { thread, .begin_ns = begin_ns,
					     .begins_resumed = begins_resumed };

		thread->data = g_memdup2(&first, sizeof first);
		g_ptr_array_add(workload->threads, thread->data);
	}
	return thread->data;
}

static void leave(struct consumer *self, struct thread *thread, struct call *call)
{
	if (call->depth)
		return;

	bool is_played = call->flags & CALL_ESTIMATED;

	/* A play passes through callers in order to reach their callees. */
	if (is_played && !call->count && !call->total_ns)
		return;

	struct thread_work *of_thread =
		work_of((struct workload *)self, thread, call->begin_ns,
			(call->flags & (CALL_RESUMED | CALL_COUNTED)) == CALL_RESUMED);
	struct work *work = &of_thread->work;

	work->has_counted |= is_played;
	if (call->flags & (CALL_ESTIMATED | CALL_COUNTED))
		g_hash_table_add(((struct workload *)self)->counted_roots, call->function);
	work->calls += call_self(call, MEASURE_CALLS);
	work->time_ns += call->total_ns;
	for (int amount = FIRST_CHARGED_MEASURE; amount < AMOUNT_COUNT; amount++)
		work->amounts[amount] += call_total(call, amount);
	if (call->flags & CALL_SUMMED)
		return;
	work->probe_ns += call->end_ns - call->begin_ns - call->total_ns;
	work->heaviest_instructions =
		MAX(work->heaviest_instructions, (uint64_t)call_total(call, MEASURE_INSTRUCTIONS));
	of_thread->end_ns = MAX(of_thread->end_ns, call->end_ns);
}

static void add_work(struct work *sum, const struct work *work)
{
	sum->calls += work->calls;
	sum->has_counted |= work->has_counted;
	sum->time_ns += work->time_ns;
	sum->probe_ns += work->probe_ns;
	for (int amount = 0; amount < AMOUNT_COUNT; amount++)
		sum->amounts[amount] += work->amounts[amount];
	sum->heaviest_instructions = MAX(sum->heaviest_instructions, work->heaviest_instructions);
}

static struct consumer *clone_consumer(const struct consumer *self)
{
	(void)self;
	return &workload_new()->consumer;
}

static void merge(struct consumer *self, struct consumer *clone, const struct run *shard)
{
	const GPtrArray *threads = ((struct workload *)clone)->threads;
	GHashTableIter each;

	(void)shard;
	g_hash_table_iter_init(&each, ((struct workload *)clone)->counted_roots);
	for (void *root; g_hash_table_iter_next(&each, &root, NULL);)
		g_hash_table_add(((struct workload *)self)->counted_roots,
				 ((struct function *)root)->merged_into);
	for (guint i = 0; i < threads->len; i++) {
		const struct thread_work *from = threads->pdata[i];
		struct thread_work *into =
			work_of((struct workload *)self, from->thread->merged_into, from->begin_ns,
				from->begins_resumed);

		add_work(&into->work, &from->work);
		into->end_ns = MAX(into->end_ns, from->end_ns);
	}
	workload_free((struct workload *)clone);
}

struct workload *workload_new(void)
{
	struct workload *workload = g_new(struct workload, 1);

	*workload = (struct workload){
		{ .leave = leave, .clone = clone_consumer, .merge = merge, .takes_sums = true },
		g_ptr_array_new_with_free_func(g_free),
		g_hash_table_new(NULL, NULL)
	};
	return workload;
}

void workload_free(struct workload *workload)
{
	g_ptr_array_unref(workload->threads);
	g_hash_table_unref(workload->counted_roots);
	g_free(workload);
}

static void add_trace(struct workload_total *total, const struct workload *workload,
		      const struct trace *trace)
{
	uint64_t begin_ns = UINT64_MAX, end_ns = 0, work_end_ns = 0;

	for (guint i = 0; i < workload->threads->len; i++) {
		const struct thread_work *of_thread = workload->threads->pdata[i];

		if (of_thread->thread->process->trace != trace)
			continue;
		add_work(&total->work, &of_thread->work);
		begin_ns = MIN(begin_ns, of_thread->begin_ns);
		end_ns = MAX(end_ns, of_thread->end_ns);
		work_end_ns = MAX(work_end_ns, of_thread->end_ns - of_thread->work.probe_ns);
	}

	uint64_t span_ns = trace_covered_ns(trace, begin_ns, end_ns);

	total->span_ns += span_ns;
	total->work_span_ns += span_ns - MIN(span_ns, end_ns - work_end_ns);
}

struct workload_total workload_total(const struct workload *workload, const struct run *run)
{
	struct workload_total total = { 0 };

	for (uint32_t i = 0; i < run->trace_count; i++)
		add_trace(&total, workload, run->traces[i]);
	for (uint32_t i = 0; i < run->function_count; i++)
		total.calls_estimated |=
			run->functions[i]->merged->callers_estimated &&
			g_hash_table_contains(workload->counted_roots, run->functions[i]);
	return total;
}

uint64_t workload_complete_since_ns(const struct workload *workload)
{
	uint64_t since_ns = 0;

	for (guint i = 0; i < workload->threads->len; i++) {
		const struct thread_work *of_thread = workload->threads->pdata[i];

		if (of_thread->begins_resumed && of_thread->thread->process->mode & MODE_LAST)
			since_ns = MAX(since_ns, of_thread->begin_ns);
	}
	return since_ns;
}
