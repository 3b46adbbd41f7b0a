/* Completes a run after reading: its totals, and the warnings that depend on them. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "converters/model/run.h"
#include "converters/model/run_internal.h"

enum {
	FEW_SAMPLES = 100,
	COUNTING_NS = 2,                /* about what the probes of a counted call take */
	SURELY_SAMPLED_CALLS = 10000000 /* these take longer than a sampler's wait */
};

void run_finish_trace(struct run *run)
{
	/* Or one trace would pay for the probes of the one before. */
	for (uint32_t i = 0; i < run->function_count; i++)
		run->functions[i]->debt = 0;
	run_name_files(run);
	run_join_shown_families(run);
}

static void note_filters(struct run *run)
{
	char note[3 * WARNING_BYTES];

	for (uint32_t i = 0; i < run->process_count; i++) {
		const struct process *process = run->processes[i];

		if (!(process->mode & MODE_FILTERED))
			continue;
		run->filtered = true;
		run_add_recording_filter(run,
					 *process->options ? process->options : "CTRACE_OPTIONS");
	}

	const char *recording = or_empty(run->recording_filters),
		   *reading = or_empty(run->reading_filters);

	snprintf(
		note, sizeof note,
		"Filtered%s%s%s%s%.1000s. Calls that were left out count as part of their callers.",
		*recording ? " when recorded, by " : "", recording,
		*recording && *reading ? ", and" : "", *reading ? " when read, by " : "", reading);
	if (*recording || *reading)
		run->filter_note = run_string(run, note);
}

static void note_kept_calls(struct run *run)
{
	char note[5 * WARNING_BYTES];

	if (!run->shows_kept)
		return;
	snprintf(note, sizeof note, "Recorded with %.1000s.%s%s%s%s", run->kept_options,
		 run->keeps_slow
			 ? " Only the slow calls and a few ordinary ones were kept, with their "
			   "callees and the longer calls of other threads meanwhile."
			 : "",
		 run->lacks_short_calls ? " Shorter calls are shown as part of their callers." : "",
		 run->filter_note ? " " : "", or_empty(run->filter_note));
	run->filter_note = run_string(run, note);
}

bool run_has_stretches(const struct run *run)
{
	for (uint32_t i = 0; i < run->trace_count; i++)
		if (run->traces[i]->stretch_count)
			return true;
	return false;
}

uint64_t trace_covered_ns(const struct trace *trace, uint64_t begin_ns, uint64_t end_ns)
{
	uint64_t covered_ns = trace->stretch_count ? 0 : end_ns - MIN(begin_ns, end_ns);

	for (uint32_t i = 0; i < trace->stretch_count; i++) {
		uint64_t from_ns = MAX(begin_ns, trace->stretches[i].begin_ns);

		covered_ns += MAX(from_ns, MIN(end_ns, trace->stretches[i].end_ns)) - from_ns;
	}
	return covered_ns;
}

const char *run_obstacle_to_peak(const struct run *run)
{
	if (run->has_summary_v1)
		return "a summary from ctrace 0.1 does not keep it";
	if (!run->complete)
		return "allocations and frees may be missing, since the trace is incomplete";
	for (uint32_t i = 0; i < run->trace_count; i++)
		if (run->traces[i]->stretch_count > 1)
			return "blocks may have been freed unseen while the recording was paused";
	return NULL;
}

static void add_up_peaks(struct run *run)
{
	for (uint32_t i = 0; i < run->process_count; i++) {
		run->peak.bytes += run->processes[i]->peak.bytes;
		run->peak.blocks += run->processes[i]->peak.blocks;
	}
	if (run_has_stretches(run))
		run_warn(run, "the peak is that of the blocks allocated while the recording was "
			      "on; the heap also had others");
}

static const char *why_no_prepass(const struct run *run)
{
	for (uint32_t i = 0; i < run->process_count; i++)
		if (!(run->processes[i]->mode & (MODE_MEMORY | MODE_MEMORY_UNSEEN)))
			return "some processes were recorded without --memory";
	return "it takes two readings of the trace, which only the ctrace command makes";
}

static void settle_peak(struct run *run)
{
	const struct run *prepass = run->heap_prepass;

	run->why_no_peak =
		prepass ? run_obstacle_to_peak(run) ?: prepass->why_no_peak : why_no_prepass(run);
	if (!run->why_no_peak) {
		add_up_peaks(run);
		return;
	}
	run->measures &= ~(1U << MEASURE_PEAK | run->has_summary_v1 << MEASURE_ALLOCATIONS);
	if (prepass && !run->has_summary_v1)
		run_warn(run, "the heap's peak is not shown: %s", run->why_no_peak);
}

static void qualify_heap(struct run *run)
{
	bool may_free_more = !run->complete || run_has_stretches(run);

	for (uint32_t i = 0; i < run->process_count; i++) {
		const struct process *process = run->processes[i];

		if (!(process->mode & (MODE_MEMORY | MODE_MEMORY_UNSEEN)) && *process->command_line)
			run_warn(run, "%s was recorded without --memory: its bytes are not counted",
				 process->program);
		if (process->mode & MODE_MEMORY_UNSEEN)
			run->partial_measures |= HEAP_MEASURES | FATE_MEASURES;
		may_free_more |= process->mode & MODE_MEMORY && process->fate == PROCESS_UNKNOWN;
	}
	if (may_free_more && run->measures & 1U << MEASURE_LEAKED)
		run_warn(run, "leaked bytes are upper bounds: the trace may lack frees, since it "
			      "is incomplete, was paused, or does not show every process's end");
	settle_peak(run);
}

const struct process *run_largest_heap(const struct run *run, uint32_t *heaps)
{
	const struct process *largest = NULL;

	*heaps = 0;
	for (uint32_t i = 0; i < run->process_count; i++) {
		const struct process *process = run->processes[i];

		*heaps += process->peak.bytes > 0;
		if (!largest || process->peak.bytes > largest->peak.bytes)
			largest = process;
	}
	return largest;
}

/* A trace that came through LTTng or Babeltrace does not say whether the sampler ran. */
static void check_for_samples(struct run *run)
{
	if (run->lacks_sampler || run->samples || run->counted_calls < SURELY_SAMPLED_CALLS)
		return;
	run->lacks_sampler = true;
	run_warn(run, "there are no samples, so the time of counted functions is shown in their "
		      "callers; the counts are exact");
}

/* Those that were called come first, so that the others do not make their names longer. */
static void name_functions(struct run *run)
{
	struct function **called = calloc(run->site_count + 1, sizeof(void *));

	for (uint32_t i = 0; called && i < run->site_count; i++)
		called[i] = run->sites[i]->function;
	run->namer->name(run->namer, run, called, called ? run->site_count : 0);
	run->namer->name(run->namer, run, run->functions, run->function_count);
	free(called);
}

/* Most of that cost is taken from the caller, but samples may find any part of it in the callee. */
static void doubt_tiny_functions(struct run *run)
{
	for (uint32_t i = 0; i < run->function_count; i++)
		run->functions[i]->margin_ns -= run->functions[i]->counted_calls * COUNTING_NS;
}

void run_finish(struct run *run)
{
	run->has_cpu_times = run->trace_count > 0;
	for (uint32_t i = 0; i < run->trace_count; i++) {
		const struct trace *trace = run->traces[i];

		run->wall_ns += trace->wall_ns;
		run->utime_ns += trace->utime_ns;
		run->stime_ns += trace->stime_ns;
		run->has_cpu_times &= trace->has_cpu_times;
		run->measures &= trace->measures;
	}
	/* Preemption inflates the probes' time, which cannot exceed the program's CPU time. */
	if (run->has_cpu_times && run->utime_ns + run->stime_ns)
		run->probe_ns = MIN(run->probe_ns, run->utime_ns + run->stime_ns);
	note_filters(run);
	note_kept_calls(run);
	check_for_samples(run);
	if (run->has_summary_v1 && run->samples < FEW_SAMPLES)
		run_warn(run, "times are rough: the summary has only %u samples",
			 (unsigned)run->samples);
	if (run->measures & HEAP_MEASURES)
		qualify_heap(run);
	run->heap_prepass = NULL;
	if (!run->raw)
		doubt_tiny_functions(run);
	run_merge_families(run);
	if (run->namer)
		name_functions(run);
}
