/* The tracker's part for the heap: charges each block, or notes it for the heap's pre-pass. */
#include "converters/model/tracker_inline.h"
#include "converters/streams/heap_log.h"
#include "converters/streams/tracker.h"

static void log_change(struct tracker *tracker, const struct trace_block *block, bool is_free,
		       uint64_t now_ns)
{
	struct process *process = tracker->thread->process;

	tracker->heap_ns = MAX(tracker->heap_ns, now_ns);
	heap_log_add(tracker->run->heap_log,
		     &(struct block_change){ tracker->heap_ns, block->serial, block->bytes,
					     process->index, is_free });
	if (is_free && !serial_set_add(&process->fates.freed, block->serial))
		run_lose(tracker->run, "out of memory: some frees are not counted");
}

static void count_block(struct tracker *tracker, enum measure measure, struct heap_total *total,
			const struct trace_block *block, uint64_t now_ns)
{
	total->bytes += block->bytes;
	total->blocks++;
	tracker_charge(tracker, measure, block->bytes, now_ns);
}

void tracker_allocate(struct tracker *tracker, const struct trace_block *block, uint64_t now_ns)
{
	struct block_fates *fates = &tracker->fates;

	if (tracker->run->heap_log) {
		log_change(tracker, block, false, now_ns);
		return;
	}
	count_block(tracker, MEASURE_ALLOCATED, &tracker->run->allocated, block, now_ns);
	tracker_charge(tracker, MEASURE_NET, block->bytes, now_ns);
	tracker_charge(tracker, MEASURE_ALLOCATIONS, 1, now_ns);
	if (!tracker->thread->process->known_fates)
		return;
	if (!serial_set_has(&fates->freed, block->serial))
		count_block(tracker, MEASURE_LEAKED, &tracker->run->leaked, block, now_ns);
	if (serial_set_has(&fates->allocated_by_peak, block->serial) &&
	    !serial_set_has(&fates->freed_by_peak, block->serial))
		tracker_charge(tracker, MEASURE_PEAK, block->bytes, now_ns);
}

void tracker_release(struct tracker *tracker, const struct trace_block *block, uint64_t now_ns)
{
	if (tracker->run->heap_log) {
		log_change(tracker, block, true, now_ns);
		return;
	}
	count_block(tracker, MEASURE_FREED, &tracker->run->freed, block, now_ns);
	tracker_charge(tracker, MEASURE_NET, -block->bytes, now_ns);
}
