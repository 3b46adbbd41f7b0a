#include "runtime/hooks/switching.h"

#include "runtime/calls/tail_calls.h"
#include "runtime/repair/suspended_fibers.h"
#include "runtime/sys/kernel.h"

static hook_installer *install_hooks, *switch_hooks_off;
static bool has_given_way;

void switching_use(hook_installer *install, hook_installer *switch_off)
{
	install_hooks = install;
	switch_hooks_off = switch_off;
}

static uint32_t writers_control(void)
{
	const struct buffers *buffers = &process.buffers;

	if (!buffers->header || !buffers_have_writer(buffers) || has_given_way)
		return BUFFERS_ABSENT;

	uint32_t control = __atomic_load_n(&buffers->header->control, __ATOMIC_ACQUIRE);

	return control_state(control) == BUFFERS_ABSENT ? BUFFERS_ABSENT : control;
}

void switching_cut_off(const struct recorder *recorders)
{
	for (; recorders; recorders = recorders->next)
		counter_table_cut_off(&recorders->counting.table);
}

/* Other threads may still be using these addresses, so they get zeros there, which say the same. */
static void let_go_of_buffers(void)
{
	switching_cut_off(wipe_on_fork.recorders);
	kernel_replace(process.buffers.gate, process.buffers.bytes);
	process_advance_generation();
}

static enum gate_setting gate_for(enum buffers_state state, bool is_wanted_here)
{
	if (wipe_on_fork.collection || (is_wanted_here && (process.writes_files || !state)))
		return GATE_OPEN;
	return state == BUFFERS_ABSENT ? GATE_CLOSED : GATE_SHARED;
}

/* Threads that count read only their limit. This follows the new generation: see trail.c. */
static void interrupt_counting(void)
{
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	for (struct recorder *recorder = wipe_on_fork.recorders; recorder;
	     recorder = recorder->next) {
		struct counter_memory *memory =
			__atomic_load_n(&recorder->counting.table.memory, __ATOMIC_ACQUIRE);

		if (memory)
			__atomic_store_n(&memory->block->limit, 0, __ATOMIC_RELAXED);
	}
}

void switching_update(void)
{
	uint32_t before = process.control;
	enum buffers_state state = control_state(process.control = writers_control());

	if (process.buffers.header && !process.writes_files && state)
		process.is_lttng_paused = state == BUFFERS_PAUSED;

	bool is_wanted_here =
		wipe_on_fork.collection || (process.provider && !process.is_lttng_paused);
	bool is_on = is_wanted_here || state == BUFFERS_RECORDING;

	if (before != process.control && !wipe_on_fork.collection)
		fibers_forget_all();
	modules_for_each_attached(is_on ? install_hooks : switch_hooks_off);
	modules_set_switches(!is_on ? 0 : process.has_fibers ? PINNED_FOR_GOOD : CTRACE_SWITCH_ON);
	modules_set_stubs(process_wants_library_calls());
	modules_set_gates(gate_for(state, is_wanted_here));
	if (before && !process.control)
		let_go_of_buffers();
	interrupt_counting();
}

void switching_give_way(void)
{
	has_given_way = true;
	switching_update();
}

bool switching_is_about_to_end(void)
{
	return process.control && !writers_control();
}

void switching_follow_writer(void)
{
	if (process.control != writers_control())
		switching_update();
}

/* No thread may count until every module has the hooks that know of it. */
void switching_begin_counting(void)
{
	if (process.counting || modules_are_ending())
		return;
	process.counting = COUNTING_PREPARED;
	switching_update();
	install_hooks(&calibration_hooks);
	process.counting = COUNTING_BEGUN;
}
