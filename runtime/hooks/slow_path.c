#include "runtime/hooks/slow_path.h"

#include "runtime/calls/dispatch.h"
#include "runtime/hooks/masked_path.h"
#include "runtime/sys/kernel.h"

/* An emulator does not wipe memory on a fork, so only a change of pid shows one. */
static void look_for_fork(void)
{
	if (!wipe_on_fork.image.pid || wipe_on_fork.image.pid == kernel_call(SYS_getpid))
		return;

	uint64_t mask = signals_mask();

	process_wipe_if_forked();
	signals_restore(mask);
}

void handle_probe(struct probe *probe)
{
	struct recorder *recorder = current_recorder;

	if (!PROBE_IS_X86_64 && process.forks_go_unseen)
		look_for_fork();
	if (is_idle(recorder) || (recorder && is_on_side_stack(recorder, probe->stack)))
		return;
	if (recorder && !lttng_wants_calls()) {
		/* Acquire: everything that the plan depends on must be read after the position. */
		uint64_t position = __atomic_load_n(&recorder->position, __ATOMIC_ACQUIRE);
		struct transaction tx;

		if (transaction_begin_plan(&tx, recorder, position)) {
			dispatch_probe(&tx, probe);
			if (transaction_commit_plan(&tx, position))
				return;
		}
	}
	masked_handle_probe(probe);
}

void handle_instructions(void)
{
	handle_probe(&(struct probe){ .hook = HOOK_INSTRUCTIONS });
}

void handle_callback(struct callback callback)
{
	handle_probe(&(struct probe){ .hook = HOOK_CALLBACK,
				      .stack = (uintptr_t)&callback,
				      .argument = (uintptr_t)&callback,
				      .own_frame = __builtin_frame_address(0) });
}

struct heap_event {
	enum trace_record_type type;
	struct trace_block *block;
	bool is_recorded;
};

static void write_heap_change(struct transaction *tx, void *context)
{
	struct heap_event *change = context;

	transaction_write(tx, RECORD_OF(change->type, *change->block));
	change->is_recorded = true;
}

bool handle_heap(enum trace_record_type type, struct trace_block *block)
{
	struct heap_event change = { type, block, false };

	/* LTTng's own threads allocate while they hold the locks that an event needs. */
	if (current_recorder || !process.provider || type == RECORD_FREE)
		handle_callback((struct callback){ write_heap_change, &change });
	return change.is_recorded;
}
