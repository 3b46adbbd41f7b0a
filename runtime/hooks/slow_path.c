#include "runtime/hooks/slow_path.h"

#include "runtime/calls/context_cache.h"
#include "runtime/calls/measures.h"
#include "runtime/hooks/masked_path.h"
#include "runtime/sys/kernel.h"

/* Under an emulator, only a system call can tell. */
static void look_for_fork(void)
{
	if (!unforked.image.pid || unforked.image.pid == kernel_call(SYS_getpid))
		return;

	uint64_t mask = signals_block();

	process_wipe_if_forked();
	signals_restore(mask);
}

void follow(struct probe *probe)
{
	struct recorder *recorder = current_recorder;

	if (!MACHINE_IS_TUNED && process.forks_go_unseen)
		look_for_fork();
	if (is_idle(recorder) || (recorder && is_on_side_stack(recorder, probe->stack)))
		return;
	if (recorder && !lttng_wants_calls()) {
		contexts_unfold_for(recorder, probe->hook, probe->stack);

		/* Acquire: all that a plan rests on must be read after the position. */
		uint64_t position = __atomic_load_n(&recorder->position, __ATOMIC_ACQUIRE);
		struct step step;

		if (step_begin_plan(&step, recorder, position)) {
			measures_follow(&step, probe);
			if (step_commit_plan(&step, position))
				return;
		}
	}
	exclusive_follow(probe);
}

void follow_nothing(void)
{
	follow(&(struct probe){ .hook = HOOK_NOTHING });
}

bool follow_heap(enum trace_record_type type, struct heap_block *block)
{
	struct heap_note note = { type, block, false };

	/* LTTng's own threads allocate while they hold the locks that an event needs. */
	if (current_recorder || !process.provider || type == RECORD_FREE)
		follow(&(struct probe){ .hook = HOOK_HEAP,
					.stack = (uintptr_t)&note,
					.argument = (uintptr_t)&note,
					.own_frame = __builtin_frame_address(0) });
	return note.recorded;
}
