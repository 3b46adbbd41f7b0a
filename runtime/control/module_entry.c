#include "runtime/control/module_entry.h"

#include "runtime/backends/function_list.h"
#include "runtime/control/setup.h"
#include "runtime/hooks/slow_path.h"
#include "runtime/hooks/switching.h"
#include "runtime/hooks/threads.h"
#include "runtime/sys/kernel.h"

#define EXPORTED __attribute__((visibility("default")))

uint64_t control_begin_change(void)
{
	uint64_t mask = signals_mask();

	process_lock();
	threads_begin_image();
	return mask;
}

void control_end_change(uint64_t mask)
{
	process_advance_generation();
	switching_update();
	process_unlock();
	signals_restore(mask);
}

/* It waits for the writer, so that the very next call is left out, or recorded. */
static void set_paused(int is_paused)
{
	const struct buffers *buffers = &process.buffers;

	if (buffers->header) {
		__atomic_store_n(&buffers->header->pause_request,
				 is_paused ? REQUEST_PAUSE : REQUEST_RESUME, __ATOMIC_RELAXED);
		buffers_await_round(buffers, WRITER_TIMEOUT_NS);
	}

	uint64_t mask = control_begin_change();

	process.lttng_pauses += is_paused && process.provider;
	process.is_lttng_paused = is_paused;
	control_end_change(mask);
}

void control_announce_module(const struct ctrace_module *module)
{
	if (!process.writes_files || !process.control)
		return;

	uint64_t mask = signals_mask();

	__atomic_fetch_add(&process.buffers.header->modules, 1, __ATOMIC_RELAXED);
	__atomic_fetch_or(&process.buffers.header->modes, process.modes, __ATOMIC_RELAXED);
	function_list_write(module);
	signals_restore(mask);
}

void control_take_module(struct module_state *state)
{
	state->detach = ctrace_module_detach;
	ctrace_module_attach(&state->module, 0, NULL);
}

EXPORTED void ctrace_module_attach(const struct ctrace_module *module, int argc, char **argv)
{
	bool is_known = module->abi_version == CTRACE_ABI_VERSION;

	/* Set before runtime_start(), which times the hooks that this mode selects. */
	if (is_known && module->counter_offset)
		process.modes |= MODE_INSTRUCTIONS;
	runtime_start(is_known ? module : NULL, argc, argv);
	if (!is_known) {
		process_lose((uint16_t)module->abi_version < (uint16_t)CTRACE_ABI_VERSION
				     ? LOSS_OLDER_PROBES
				     : LOSS_NEWER_PROBES);
		return;
	}

	long counter_offset = module->counter_offset ? module->counter_offset() : 0;
	uint64_t mask = control_begin_change();

	process_unlock();

	bool added = modules_add(module);

	module->hooks->set_paused = set_paused;
	if (added)
		control_announce_module(module);
	process_lock();
	if (!added)
		process_lose(LOSS_NO_MEMORY);
	if (counter_offset && !instructions_add_module(counter_offset))
		process_lose(LOSS_FORMAT_LIMIT);
	control_end_change(mask);
}

/* The module's probes stay on: when the process exits, later destructors may still call it. */
EXPORTED void ctrace_module_detach(const struct ctrace_module *module)
{
	if (module->abi_version != CTRACE_ABI_VERSION)
		return;
	/* The module's counters are about to go, and the thread may never pass another probe. */
	if (module->counter_offset && current_recorder)
		handle_instructions();
	/* Its sites are about to go too, and counted calls are found by them. */
	handle_counted_calls();

	long counter_offset = module->counter_offset ? module->counter_offset() : 0;
	uint64_t mask = control_begin_change();

	modules_remove(module);
	if (counter_offset)
		instructions_remove_module(counter_offset);

	bool was_last = modules_are_all_detached();

	control_end_change(mask);
	/* The loader does not know an image, and runs no destructor of it. */
	if (was_last && process.is_image)
		setup_end_process();
}
