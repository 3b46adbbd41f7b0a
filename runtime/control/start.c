#include "runtime/control/start.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/rseq.h>
#include <sys/utsname.h>

#include "common/base/command_line.h"
#include "common/format/clock.h"
#include "runtime/backends/backends.h"
#include "runtime/control/lttng_loader.h"
#include "runtime/hooks/hooks.h"
#include "runtime/hooks/masked_path.h"
#include "runtime/hooks/probe_cost.h"
#include "runtime/hooks/sampling.h"
#include "runtime/hooks/slow_path.h"
#include "runtime/hooks/threads.h"
#include "runtime/session/error_shm.h"
#include "runtime/session/observer.h"
#include "runtime/session/output_variable.h"
#include "runtime/sys/clock.h"
#include "runtime/sys/kernel.h"
#include "runtime/sys/loader.h"

extern void *__libc_stack_end;

static void complain(const char *subject, const struct error *error)
{
	char line[sizeof error->message + 64];
	int length = snprintf(line, sizeof line, "ctrace: %s%s\n", subject, error->message);

	kernel_call(SYS_write, 2, line, length);
}

static bool read_settings(void)
{
	const char *options = secure_getenv(OPTIONS_VARIABLE);
	const struct settings *settings = &process.settings;
	struct error error;

	process.settings = SETTINGS_DEFAULT;
	if (!options)
		return true;
	if (settings_parse(&process.settings, options, &error)) {
		complain("not recording: " OPTIONS_VARIABLE ": ", &error);
		process.settings = SETTINGS_DEFAULT;
		return false;
	}
	snprintf(process.options, sizeof process.options, "%s", options);
	process.modes |= (settings->summary ? MODE_SUMMARY : 0) |
			 (settings->last_size ? MODE_LAST : 0) | (settings->cpu ? MODE_CPU : 0);
	if (settings->inside.bytes || settings->not_inside.bytes || settings->depth)
		process.modes |= MODE_FILTERED;
	if (settings->memory)
		process.modes |= runtime_heap_watcher() ? MODE_MEMORY : MODE_MEMORY_UNSEEN;
	return true;
}

/* Returns whether the observer runs, or is not needed. */
static bool open_recording(const char *directory, const char *own_folder)
{
	struct error error;
	int result = recording_join(&process.recording, directory, &error);

	if (result && !error_shm_report(loss_of_errno(-result)))
		complain("not recording: ", &error);
	if (result)
		return false;
	output_variable_mark(&process.recording);
	result = observer_ensure(&process.recording, &process.settings, own_folder, &error);
	if (result && (process.settings.summary || process.settings.cpu))
		complain("recording without the observer: ", &error);
	return !result;
}

static void describe_process(int argc, char **argv)
{
	struct utsname machine = { 0 };

	kernel_call(SYS_uname, &machine);
	snprintf(process.host, sizeof process.host, "%s", machine.nodename);
	snprintf(process.program, sizeof process.program, "%s", program_invocation_short_name);
	command_line_quote(process.command_line, sizeof process.command_line, argc, argv);
	process.has_rseq = __rseq_size > 0;
	process.rseq_offset = __rseq_offset;
	process.main_stack_top = (uintptr_t)__libc_stack_end;
	if (kernel_call(SYS_gettid) == kernel_call(SYS_getpid))
		process.main_thread_pointer = machine_thread_pointer();
}

static void watch_for_forks(void)
{
	process.forks_go_unseen =
		!kernel_wipe_on_fork(&wipe_on_fork, sizeof wipe_on_fork) && !PROBE_IS_X86_64;
	pthread_atfork(NULL, NULL, process_wipe_if_forked);
}

static void find_own_folder(char folder[PATH_MAX])
{
	const char *path = loader_runtime_path();
	char *slash = path && realpath(path, folder) ? strrchr(folder, '/') : NULL;

	*(slash ? slash : folder) = 0;
}

static void lose_block(void)
{
	process_lose(LOSS_NO_MEMORY);
}

const struct heap_watcher *runtime_heap_watcher(void)
{
	const struct heap_watcher *watcher = loader_find(HEAP_WATCHER_SYMBOL);

	if (watcher)
		watcher->listen_for_loss(lose_block);
	return watcher && watcher->sees_allocator() ? watcher : NULL;
}

/* The C API calibrates a better clock when it needs one. */
static void choose_clock(void)
{
	if (process.recording.status) {
		process.clock = process.recording.status->clock;
	} else {
		clock_use(CLOCK_SOURCE_MONOTONIC);
		process.clock.ticks_per_second = NS_PER_SECOND;
	}
}

static void choose_backends(void)
{
	if (!process.recording.status && !process.provider) {
		process.backends[0] = &collection_backends[STREAM_MAIN];
		return;
	}
	if (process.recording.status)
		process.backends[0] = &file_backend;
	process.backends[1] = &lttng_backend;
	process.backends[2] = &collection_backends[STREAM_SECOND];
}

void runtime_start(int argc, char **argv)
{
	static bool started;
	char folder[PATH_MAX];

	if (started)
		return;
	started = true;
	machine_start(loader_find_in_libc);
	find_own_folder(folder);
	loader_register_runtime();
	const char *directory = output_variable_resolve();
	bool has_settings = read_settings();
	bool is_observed = false;

	if (has_settings && (directory || (directory = lttng_spool(folder))))
		is_observed = open_recording(directory, folder);
	else if (!has_settings ||
		 (!secure_getenv(OUTPUT_VARIABLE) && !secure_getenv(LTTNG_VARIABLE)))
		error_shm_report(LOSS_NO_VARIABLES);
	process.provider = lttng_load(folder);
	choose_clock();
	choose_backends();
	describe_process(argc, argv);
	watch_for_forks();
	threads_watch_for_ends(masked_end_thread);
	if (process.provider)
		probe_cost_measure_masking();
	if (process.recording.status) {
		uint64_t mask = signals_mask();

		probe_cost_measure(hooks_install);
		signals_restore(mask);
	}
	/* Without samples, the time of counted functions would stay unknown. */
	if (is_observed && settings_allow_counting(&process.settings))
		sampling_allow(hooks_install);
	if (process.modes & MODE_MEMORY && (process.recording.status || process.provider))
		runtime_heap_watcher()->listen(handle_heap);
}

static void end_process(void)
{
	struct rusage usage = { 0 };

	/* A child that has had no probe has nothing to end, and one of vfork() owns nothing. */
	if (!process.recording.status || wipe_on_fork.image.pid != kernel_call(SYS_getpid))
		return;

	handle_counted_calls();

	uint64_t mask = signals_mask();

	threads_end_process(current_recorder);
	kernel_call(SYS_getrusage, RUSAGE_SELF, &usage);

	struct trace_note note =
		recording_end_note(NOTE_PROCESS_END, wipe_on_fork.image.pid, &usage);

	note.pid_namespace = wipe_on_fork.image.pid_namespace;
	recording_note(&process.recording, &note);
	signals_restore(mask);
}

static void stop(void)
{
	end_process();
	/* The end of a PID namespace's first process kills the observer, which must finish before.
	 */
	if (process.recording.status && kernel_call(SYS_getpid) == 1)
		observer_release(&process.recording);
	lttng_await_forwarder();
}

/* Priority 0: in a static program too, after the program's own destructors. */
static void (*run_last)(void) __attribute__((section(".fini_array.00000"), used)) = stop;
