#include "runtime/calls/measures.h"

#include "runtime/calls/filter.h"
#include "runtime/calls/listeners.h"
#include "runtime/calls/stack_repair.h"

/* A block's owner is the address of its path's leak counter, under a mark of the process. */
enum {
	OWNER_MARK_SHIFT = 48
};

static uintptr_t owner_mark(const struct recorder *recorder)
{
	return (uintptr_t)recorder->image.forks << OWNER_MARK_SHIFT;
}

static struct summary_path *innermost_path(const struct transaction *tx)
{
	return &tx->recorder->summary.paths[call_path(shadow_top(tx))];
}

static bool summarises(const struct transaction *tx)
{
	return tx->recorder->summary.paths && tx->recorder->stream.packet;
}

static void summarise_heap(const struct transaction *tx, const struct heap_note *note)
{
	struct summary_path *path = innermost_path(tx);
	struct heap_block *block = note->block;
	uintptr_t counter = block->owner ^ owner_mark(tx->recorder);

	/* Leak counters are atomic, since any thread may free. */
	if (note->type == RECORD_ALLOCATE) {
		summary_add(&path->allocated_bytes, block->record.bytes);
		__atomic_fetch_add(&path->leaked_bytes, block->record.bytes, __ATOMIC_RELAXED);
		block->owner = (uintptr_t)&path->leaked_bytes | owner_mark(tx->recorder);
		return;
	}
	summary_add(&path->freed_bytes, block->record.bytes);
	if (block->owner && !(counter >> OWNER_MARK_SHIFT))
		__atomic_fetch_sub((uint64_t *)counter, block->record.bytes, __ATOMIC_RELAXED);
}

static void charge_heap(struct transaction *tx, struct heap_note *note)
{
	const struct trace_block *block = &note->block->record;

	/* A summary takes it at once, so a second try must not. */
	if (process.modes & MODE_MEMORY && !process.settings.summary)
		transaction_write(tx, note->type, block, sizeof *block);
	else if (process.modes & MODE_MEMORY && summarises(tx) && !note->recorded)
		summarise_heap(tx, note);
	if (tx->is_masked)
		listeners_measure(tx, note->type, block->serial, block->bytes);
	note->recorded = true;
}

static void charge_instructions(struct transaction *tx, struct probe *probe)
{
	probe->instructions += instructions_take(&tx->recorder->instructions);
	if (tx->is_masked && probe->instructions)
		listeners_measure(tx, RECORD_INSTRUCTIONS, 0, probe->instructions);
	if (process.settings.summary) {
		if (summarises(tx))
			summary_add(&innermost_path(tx)->instructions, probe->instructions);
		probe->instructions = 0;
	}
	for (uint64_t left = probe->instructions; left && !tx->refused;) {
		uint32_t count = MIN(left, UINT32_MAX);

		transaction_write(tx, RECORD_INSTRUCTIONS, &count, sizeof count);
		left -= count;
	}
}

void measures_apply(struct transaction *tx, struct probe *probe)
{
	if (!PROBE_IS_X86_64)
		tx->own_frame = probe->own_frame;
	if (probe->hook == HOOK_HEAP) {
		repair_close_abandoned(tx, probe->stack);
		if (!tx->refused)
			charge_heap(tx, (struct heap_note *)probe->argument);
		return;
	}
	if (process.modes & MODE_INSTRUCTIONS)
		charge_instructions(tx, probe);
	if (probe->hook != HOOK_INSTRUCTIONS)
		repair_and_apply(tx, probe);
}
