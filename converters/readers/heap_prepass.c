#include <errno.h>
#include <glib.h>

#include "converters/readers/prepass.h"
#include "converters/streams/heap_log.h"

/* One process's heap, while its changes pass in order of time. */
struct followed_heap {
	struct heap_total held;
	uint64_t changes;
	uint64_t changes_to_peak;
};

/* Ends the pre-pass at the first call of a trace that was recorded without --memory. */
static void stop_unless_heap_is_watched(struct consumer *self, struct thread *thread,
					struct call *call)
{
	(void)call;
	self->stop = !(((struct prepass *)self)->run->measures & 1U << MEASURE_ALLOCATED) &&
		     !(thread->process->mode & MODE_MEMORY_UNSEEN);
}

static void begin(struct prepass *self)
{
	if (!(self->run->heap_log = heap_log_new()))
		g_error("out of memory");
}

static void note_change(struct block_fates *fates, const struct block_change *change)
{
	if (!serial_set_add(change->is_free ? &fates->freed_by_peak : &fates->allocated_by_peak,
			    change->serial))
		g_error("out of memory");
}

/* Returns false if the block has been allocated before. */
static bool follow(struct followed_heap *heap, struct process *process,
		   const struct block_change *change)
{
	struct block_fates *fates = &process->fates;
	bool was_allocated = serial_set_has(&fates->allocated_by_peak, change->serial);
	bool was_freed = serial_set_has(&fates->freed_by_peak, change->serial);

	note_change(fates, change);
	heap->changes++;
	/* A free without its allocation is of an inherited block, which the heap never had. */
	if (!was_freed && was_allocated == change->is_free) {
		heap->held.bytes += change->is_free ? -change->bytes : change->bytes;
		heap->held.blocks += change->is_free ? -1 : 1;
	}
	if (!change->is_free && heap->held.bytes > process->peak.bytes) {
		process->peak = heap->held;
		process->peak_ns = change->time;
		heap->changes_to_peak = heap->changes;
	}
	return change->is_free || !was_allocated;
}

/* Of a process that still runs, threads that were read later have records that the others lack. */
static bool has_all_threads_at(const struct process *process, uint64_t time_ns)
{
	const struct trace *trace = process->trace;

	return process->fate != PROCESS_UNKNOWN || !trace->even_until_ns ||
	       time_ns <= trace->even_until_ns;
}

/* Returns false if the blocks cannot be told apart. */
static bool find_peaks(struct run *run, struct followed_heap *heaps)
{
	struct block_change change;

	for (heap_log_rewind(run->heap_log); heap_log_next(run->heap_log, &change);) {
		struct process *process = run->processes[change.owner];

		if (has_all_threads_at(process, change.time) &&
		    !follow(&heaps[change.owner], process, &change))
			return false;
	}
	return true;
}

static void forget_peaks(struct run *run)
{
	for (uint32_t i = 0; i < run->process_count; i++) {
		serial_set_clear(&run->processes[i]->fates.allocated_by_peak);
		serial_set_clear(&run->processes[i]->fates.freed_by_peak);
	}
}

/* Finding the peaks has taken the sets past them. This fills them anew, up to each peak. */
static void return_to_peaks(struct run *run, struct followed_heap *heaps)
{
	struct block_change change;
	uint64_t left = 0;

	forget_peaks(run);
	for (uint32_t i = 0; i < run->process_count; i++)
		left += heaps[i].changes_to_peak;
	for (heap_log_rewind(run->heap_log); left && heap_log_next(run->heap_log, &change);) {
		if (!heaps[change.owner].changes_to_peak)
			continue;
		heaps[change.owner].changes_to_peak--;
		left--;
		note_change(&run->processes[change.owner]->fates, &change);
	}
}

/* Returns NULL, or why there are no peaks. */
static const char *settle_peaks(struct run *run)
{
	if (run_obstacle_to_peak(run))
		return run_obstacle_to_peak(run);

	struct followed_heap *heaps = g_new0(struct followed_heap, run->process_count);
	bool is_found = find_peaks(run, heaps);

	if (is_found)
		return_to_peaks(run, heaps);
	g_free(heaps);
	if (!is_found)
		return "the trace does not tell its blocks apart";
	if (!heap_log_failure(run->heap_log))
		return NULL;
	return heap_log_failure(run->heap_log) == ENOMEM
		       ? "there is not enough memory to find it"
		       : "finding it takes a temporary file, which cannot be written (set TMPDIR)";
}

static void end(struct prepass *self, struct run *main_run)
{
	struct run *run = self->run;

	if (!self->consumer.stop) {
		main_run->heap_prepass = run;
		run->why_no_peak = settle_peaks(run);
	}
	if (run->why_no_peak)
		forget_peaks(run);
	g_clear_pointer(&run->heap_log, heap_log_free);
}

struct prepass heap_prepass(void)
{
	return (struct prepass){ { .enter = stop_unless_heap_is_watched, .takes_sums = true },
				 .begin = begin,
				 .end = end };
}
