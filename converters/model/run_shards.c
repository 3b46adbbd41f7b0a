/* Makes a run for each shard that is read on another thread, and merges it into the whole run. */
#include <sys/param.h>

#include "converters/model/run.h"
#include "converters/model/run_internal.h"

struct run *run_new_shard(struct run *whole, const struct trace *trace)
{
	struct run *shard = run_new();
	struct trace *copy = shard ? run_add_trace(shard, trace->path) : NULL;

	if (!copy) {
		run_free(shard);
		return NULL;
	}
	*copy = *trace;
	copy->bytes = 0;
	copy->stretches = NULL;
	copy->stretch_count = 0;
	shard->raw = whole->raw;
	shard->gathers_idle = whole->gathers_idle;
	shard->heap_prepass = whole->heap_prepass;
	shard->whole = whole;
	return shard;
}

static bool merge_function(struct run *whole, struct function *function)
{
	function->merged_into = run_function(whole, function);
	if (!function->merged_into)
		return false;
	function_add_sums(function->merged_into, function);
	return true;
}

static bool merge_site(struct run *whole, struct site *site)
{
	struct site like = *site;

	like.function = site->function->merged_into;
	site->merged_into = run_site(whole, &like);
	return site->merged_into != NULL;
}

static bool merge_process(struct run *whole, struct trace *trace, struct process *process)
{
	struct process like = *process;

	like.trace = trace;

	struct process *into = process->merged_into = run_process(whole, &like);

	if (!into)
		return false;
	into->mode |= process->mode;
	if (process->fate != PROCESS_UNKNOWN) {
		into->fate = process->fate;
		into->wait_status = process->wait_status;
		into->end_ns = process->end_ns;
	}
	return !*process->options || (into->options = run_string(whole, process->options));
}

static void merge_activity(struct activity *into, const struct activity *from)
{
	into->lasted_ns += from->lasted_ns;
	into->waited_ns += from->waited_ns;
	if (from->longest_wait_ns > into->longest_wait_ns) {
		into->longest_wait_ns = from->longest_wait_ns;
		into->waits_in = from->waits_in->merged_into;
	}
	if (from->start && (!into->start || from->start_weight_ns > into->start_weight_ns)) {
		into->start_weight_ns = from->start_weight_ns;
		into->start = from->start->merged_into;
	}
}

static bool merge_thread(struct run *whole, struct thread *thread)
{
	struct thread like = *thread;

	like.process = thread->process->merged_into;

	struct thread *into = thread->merged_into = run_thread(whole, &like);

	if (!into)
		return false;
	into->begin_ns = MIN(into->begin_ns, thread->begin_ns);
	into->end_ns = MAX(into->end_ns, thread->end_ns);
	into->calls += thread->calls;
	into->counted_calls += thread->counted_calls;
	into->cost_ps += thread->cost_ps;
	merge_activity(&into->activity, &thread->activity);
	return true;
}

static void add_heap_total(struct heap_total *sum, const struct heap_total *total)
{
	sum->bytes += total->bytes;
	sum->blocks += total->blocks;
}

static void merge_totals(struct run *whole, struct trace *trace, const struct run *shard)
{
	trace->wall_ns = MAX(trace->wall_ns, shard->traces[0]->wall_ns);
	trace->bytes += shard->traces[0]->bytes;
	run_add_measures(whole, trace, shard->measures);
	whole->sampled |= shard->sampled;
	whole->complete &= shard->complete;
	whole->calls += shard->calls;
	whole->counted_calls += shard->counted_calls;
	whole->probe_ns += shard->probe_ns;
	whole->pause_count += shard->pause_count;
	whole->paused_ns += shard->paused_ns;
	whole->lost_events += shard->lost_events;
	whole->samples += shard->samples;
	whole->timer_samples += shard->timer_samples;
	add_heap_total(&whole->allocated, &shard->allocated);
	add_heap_total(&whole->freed, &shard->freed);
	add_heap_total(&whole->leaked, &shard->leaked);
}

static void merge_pause(struct run *whole, struct pause pause)
{
	pause.thread = pause.thread->merged_into;
	pause.function = pause.function ? pause.function->merged_into : NULL;
	run_keep_pause(whole, &pause);
}

bool run_merge(struct trace *trace, struct run *shard)
{
	struct run *whole = shard->whole;
	bool done = true;

	for (uint32_t i = 0; done && i < shard->function_count; i++)
		done = merge_function(whole, shard->functions[i]);
	for (uint32_t i = 0; done && i < shard->site_count; i++)
		done = merge_site(whole, shard->sites[i]);
	for (uint32_t i = 0; done && i < shard->process_count; i++)
		done = merge_process(whole, trace, shard->processes[i]);
	for (uint32_t i = 0; done && i < shard->thread_count; i++)
		done = merge_thread(whole, shard->threads[i]);
	for (size_t i = 0; done && i < KEPT_PAUSES && shard->longest_pauses[i].thread; i++)
		merge_pause(whole, shard->longest_pauses[i]);
	for (uint32_t i = 0; i < shard->warning_count; i++)
		run_warn(whole, "%s", shard->warnings[i]);
	merge_totals(whole, trace, shard);
	return done;
}
