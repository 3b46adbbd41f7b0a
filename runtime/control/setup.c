#include "runtime/control/setup.h"

#include "runtime/backends/backends.h"
#include "runtime/hooks/hooks.h"
#include "runtime/hooks/masked_path.h"
#include "runtime/hooks/slow_path.h"
#include "runtime/hooks/switching.h"
#include "runtime/hooks/threads.h"
#include "runtime/sys/clock.h"
#include "runtime/sys/kernel.h"

void setup_process(void)
{
	switching_use(hooks_install, hooks_switch_off);
	process.forks_go_unseen = !kernel_wipe_on_fork(&wipe_on_fork, sizeof wipe_on_fork);
	threads_watch_for_ends(masked_end_thread);
}

void setup_modes_and_backends(void)
{
	const struct settings *settings = &process.settings;
	bool is_filtered = settings->inside.bytes || settings->not_inside.bytes || settings->depth;
	uint32_t for_arguments = MODE_ARGUMENTS | (PROBE_IS_X86_64 ? 0 : MODE_ARGUMENTS_UNSEEN);

	process.modes &= MODE_INSTRUCTIONS | MODE_MEMORY | MODE_MEMORY_UNSEEN;
	process.modes |= (settings->summary ? MODE_SUMMARY : 0) |
			 (settings->last_size ? MODE_LAST : 0) | (settings->cpu ? MODE_CPU : 0) |
			 (is_filtered ? MODE_FILTERED : 0) |
			 (settings_keep_calls(settings) ? MODE_KEEPS : 0) |
			 (settings->args.bytes ? for_arguments : 0) |
			 (process.attachments ? MODE_ATTACHED : 0);
	if (!process.writes_files && !process.provider) {
		process.backends[0] = &collection_backends[STREAM_MAIN];
		return;
	}
	process.backends[0] = process.writes_files ? &file_backend : &lttng_backend;
	if (process.writes_files && process.provider)
		process.backends[1] = &lttng_beside_files_backend;
	process.backends[2] = &collection_backends[STREAM_SECOND];
}

void setup_end_process(void)
{
	const struct process_image *image = &wipe_on_fork.image;

	/* A child that has had no probe has nothing to end, and one of vfork() owns nothing. */
	if (!image->number || !process.control || image->pid != kernel_call(SYS_getpid))
		return;

	handle_counted_calls();

	uint64_t mask = signals_mask();

	threads_end_process(current_recorder);
	__atomic_store_n(&process.buffers.processes[image->number - 1].exit_ticks,
			 clock_checked_ticks(), __ATOMIC_RELEASE);
	signals_restore(mask);
	buffers_await_round(&process.buffers, WRITER_TIMEOUT_NS);
}
