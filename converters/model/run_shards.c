/* The runs into which other threads read, and their way back into the whole. */
#include <sys/param.h>

#include "converters/model/run.h"

struct run *run_split(struct run *whole, const struct trace *trace)
{
	struct run *part = run_new();
	struct trace *copy = part ? run_add_trace(part, trace->path) : NULL;

	if (!copy) {
		run_free(part);
		return NULL;
	}
	*copy = *trace;
	copy->bytes = 0;
	part->raw = whole->raw;
	part->scout = whole->scout;
	part->whole = whole;
	return part;
}

static bool merge_function(struct run *whole, struct function *function)
{
	function->merged_into = run_function(whole, function);
	if (function->merged_into)
		function->merged_into->margin_ns += function->margin_ns;
	return function->merged_into != NULL;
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
	into->cost_ps += thread->cost_ps;
	return true;
}

static void add_heap_total(struct heap_total *sum, const struct heap_total *total)
{
	sum->bytes += total->bytes;
	sum->blocks += total->blocks;
}

static void merge_totals(struct run *whole, struct trace *trace, const struct run *part)
{
	trace->wall_ns = MAX(trace->wall_ns, part->traces[0]->wall_ns);
	trace->bytes += part->traces[0]->bytes;
	run_add_measures(whole, trace, part->measures);
	whole->sampled |= part->sampled;
	whole->complete &= part->complete;
	whole->calls += part->calls;
	whole->probe_ns += part->probe_ns;
	whole->pause_count += part->pause_count;
	whole->paused_ns += part->paused_ns;
	whole->lost_events += part->lost_events;
	whole->samples += part->samples;
	add_heap_total(&whole->allocated, &part->allocated);
	add_heap_total(&whole->freed, &part->freed);
	add_heap_total(&whole->leaked, &part->leaked);
}

static void merge_pause(struct run *whole, struct pause pause)
{
	pause.thread = pause.thread->merged_into;
	pause.function = pause.function ? pause.function->merged_into : NULL;
	run_keep_pause(whole, &pause);
}

bool run_merge(struct trace *trace, struct run *part)
{
	struct run *whole = part->whole;
	bool done = true;

	for (uint32_t i = 0; done && i < part->function_count; i++)
		done = merge_function(whole, part->functions[i]);
	for (uint32_t i = 0; done && i < part->site_count; i++)
		done = merge_site(whole, part->sites[i]);
	for (uint32_t i = 0; done && i < part->process_count; i++)
		done = merge_process(whole, trace, part->processes[i]);
	for (uint32_t i = 0; done && i < part->thread_count; i++)
		done = merge_thread(whole, part->threads[i]);
	for (size_t i = 0; done && i < KEPT_PAUSES && part->longest_pauses[i].thread; i++)
		merge_pause(whole, part->longest_pauses[i]);
	for (uint32_t i = 0; i < part->warning_count; i++)
		run_warn(whole, "%s", part->warnings[i]);
	merge_totals(whole, trace, part);
	return done;
}
