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

static struct summary_path *innermost_path(const struct step *step)
{
	return &step->recorder->summary.paths[call_path(step_top(step))];
}

static bool summarises(const struct step *step)
{
	return step->recorder->summary.paths && step->recorder->stream.packet;
}

static void summarise_heap(const struct step *step, const struct heap_note *note)
{
	struct summary_path *path = innermost_path(step);
	struct heap_block *block = note->block;
	uintptr_t counter = block->owner ^ owner_mark(step->recorder);

	/* Leak counters are atomic, since any thread may free. */
	if (note->type == RECORD_ALLOCATE) {
		summary_add(&path->allocated_bytes, block->record.bytes);
		__atomic_fetch_add(&path->leaked_bytes, block->record.bytes, __ATOMIC_RELAXED);
		block->owner = (uintptr_t)&path->leaked_bytes | owner_mark(step->recorder);
		return;
	}
	summary_add(&path->freed_bytes, block->record.bytes);
	if (block->owner && !(counter >> OWNER_MARK_SHIFT))
		__atomic_fetch_sub((uint64_t *)counter, block->record.bytes, __ATOMIC_RELAXED);
}

static void charge_heap(struct step *step, struct heap_note *note)
{
	const struct trace_block *block = &note->block->record;

	/* A summary takes it at once, so a second try must not. */
	if (process.modes & MODE_MEMORY && !process.settings.summary)
		step_write(step, note->type, block, sizeof *block);
	else if (process.modes & MODE_MEMORY && summarises(step) && !note->recorded)
		summarise_heap(step, note);
	if (step->exclusive)
		listeners_measure(step, note->type, block->serial, block->bytes);
	note->recorded = true;
}

static void charge_instructions(struct step *step, struct probe *probe)
{
	probe->instructions += instructions_take(&step->recorder->instructions);
	if (step->exclusive && probe->instructions)
		listeners_measure(step, RECORD_INSTRUCTIONS, 0, probe->instructions);
	if (process.settings.summary) {
		if (summarises(step))
			summary_add(&innermost_path(step)->instructions, probe->instructions);
		probe->instructions = 0;
	}
	for (uint64_t left = probe->instructions; left && !step->refused;) {
		uint32_t count = MIN(left, UINT32_MAX);

		step_write(step, RECORD_INSTRUCTIONS, &count, sizeof count);
		left -= count;
	}
}

void measures_follow(struct step *step, struct probe *probe)
{
	if (!MACHINE_IS_TUNED)
		step->own_frame = probe->own_frame;
	if (probe->hook == HOOK_HEAP) {
		nesting_close_abandoned(step, probe->stack);
		if (!step->refused)
			charge_heap(step, (struct heap_note *)probe->argument);
		return;
	}
	if (process.modes & MODE_INSTRUCTIONS)
		charge_instructions(step, probe);
	if (probe->hook != HOOK_NOTHING)
		nesting_follow(step, probe);
}
