/* Follows a summary's heap in order of time, for the bytes that each path holds and held. */
#include "converters/summary/allocate.h"
#include "converters/summary/summary.h"

/* SUM_LEAKED is what a path holds now. A new peak copies that to SUM_PEAK, where it has changed. */
struct heap_state {
	struct summary *summary;
	uint64_t held_bytes;
	uint64_t peak_bytes;
	uint32_t *changed; /* the paths that have since the last peak */
	uint32_t changed_count;
	bool *is_changed; /* by path */
};

static void mark_changed(struct heap_state *heap, uint32_t path)
{
	if (!heap->is_changed[path])
		heap->changed[heap->changed_count++] = path;
	heap->is_changed[path] = true;
}

static struct heap_state state_of(struct summary *summary)
{
	uint32_t count = summary->paths.count;
	struct heap_state heap = { summary,
				   .changed = must_have(calloc(count + 1, sizeof(uint32_t))),
				   .is_changed = must_have(calloc(count + 1, sizeof(bool))) };

	for (uint32_t path = 0; path < count; path++) {
		const int64_t *sums = summary->paths.all[path].sums;

		heap.held_bytes += sums[SUM_LEAKED];
		heap.peak_bytes += sums[SUM_PEAK];
		if (sums[SUM_LEAKED] != sums[SUM_PEAK])
			mark_changed(&heap, path);
	}
	return heap;
}

/* A damaged stream's sums may overflow. summary_valid_paths() refuses those that come near. */
static void hold(struct heap_state *heap, uint32_t path, uint64_t bytes)
{
	int64_t *sum = &heap->summary->paths.all[path].sums[SUM_LEAKED];

	*sum = (int64_t)((uint64_t)*sum + bytes);
	heap->held_bytes += bytes;
	mark_changed(heap, path);
}

static void follow(struct heap_state *heap, const struct block_change *change)
{
	uint32_t path = change->is_free ? BLOCK_RELEASED : change->owner, other;

	if (!open_blocks_match(&heap->summary->blocks, change->serial, path, &other)) {
		if (!change->is_free)
			hold(heap, path, change->bytes);
	} else if (other != BLOCK_RELEASED) {
		hold(heap, other, -change->bytes);
	}
}

static void note_peak(struct heap_state *heap)
{
	heap->peak_bytes = heap->held_bytes;
	while (heap->changed_count) {
		uint32_t path = heap->changed[--heap->changed_count];
		int64_t *sums = heap->summary->paths.all[path].sums;

		sums[SUM_PEAK] = sums[SUM_LEAKED];
		heap->is_changed[path] = false;
	}
}

static void take(struct heap_state *heap, const struct block_change *change,
		 struct heap_horizon horizon)
{
	struct summary *summary = heap->summary;
	bool is_known = change->time <= horizon.known_ticks;

	if (is_known || horizon.is_final)
		follow(heap, change);
	else
		*(struct block_change *)must_append(&summary->waiting_changes,
						    &summary->waiting_change_count,
						    sizeof *change) = *change;
	if (is_known && heap->held_bytes > heap->peak_bytes)
		note_peak(heap);
}

int summary_advance_heap(struct summary *summary, struct heap_log *log, struct heap_horizon horizon)
{
	if (!log && !summary->waiting_change_count)
		return 0;

	struct heap_state heap = state_of(summary);
	struct block_change *waiting = summary->waiting_changes, change;
	uint32_t count = summary->waiting_change_count, taken = 0;

	summary->waiting_changes = NULL;
	summary->waiting_change_count = 0;
	if (log)
		heap_log_rewind(log);
	while (log && heap_log_next(log, &change)) {
		for (; taken < count && waiting[taken].time <= change.time; taken++)
			take(&heap, &waiting[taken], horizon);
		take(&heap, &change, horizon);
	}
	for (; taken < count; taken++)
		take(&heap, &waiting[taken], horizon);

	int failure = log ? heap_log_failure(log) : 0;

	heap_log_free(log);
	free(waiting);
	free(heap.changed);
	free(heap.is_changed);
	return failure;
}
