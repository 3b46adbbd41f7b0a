/* Completes what a run says of the heap: its peak, and the measures that the traces cannot give. */
#include "converters/model/run.h"
#include "converters/model/run_internal.h"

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

static bool begins_late(const struct run *run)
{
	for (uint32_t i = 0; i < run->trace_count; i++)
		if (run->traces[i]->stretch_count && run->traces[i]->stretches->begin_ns)
			return true;
	return false;
}

static void add_up_peaks(struct run *run)
{
	for (uint32_t i = 0; i < run->process_count; i++) {
		run->peak.bytes += run->processes[i]->peak.bytes;
		run->peak.blocks += run->processes[i]->peak.blocks;
	}
	if (begins_late(run))
		run_warn(run, "the peak is that of the blocks allocated since the recording began; "
			      "the heap also had older ones");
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

void run_finish_heap(struct run *run)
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
