#include "runtime/control/start.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/rseq.h>
#include <sys/utsname.h>

#include "common/abi/module_note.h"
#include "common/base/command_line.h"
#include "common/format/clock.h"
#include "common/format/session_shm.h"
#include "runtime/control/attach.h"
#include "runtime/control/lttng_loader.h"
#include "runtime/control/setup.h"
#include "runtime/hooks/hooks.h"
#include "runtime/hooks/probe_cost.h"
#include "runtime/hooks/sampling.h"
#include "runtime/hooks/slow_path.h"
#include "runtime/sending/sending.h"
#include "runtime/session/anchor_lock.h"
#include "runtime/session/error_shm.h"
#include "runtime/session/observer.h"
#include "runtime/session/output_variable.h"
#include "runtime/sys/clock.h"
#include "runtime/sys/kernel.h"
#include "runtime/sys/loader.h"
#include "runtime/sys/proc.h"

extern void *__libc_stack_end, *__curbrk;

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
	if (settings->memory)
		process.modes |= runtime_heap_watcher() ? MODE_MEMORY : MODE_MEMORY_UNSEEN;
	return true;
}

/* After this, the process touches none of the recording's files. Its locks on them stay. */
static void open_recording(const char *directory, const char *own_folder)
{
	static struct recording recording;
	struct buffers buffers;
	struct error error;
	int result = recording_join(&recording, directory, &error);

	if (result && !error_shm_report(loss_of_errno(-result)))
		complain("not recording: ", &error);
	if (result)
		return;
	output_variable_mark(&recording);

	struct error reason;
	bool lacks_observer = observer_ensure(&recording, &process.settings,
					      (int)kernel_call(SYS_getpid), own_folder, &reason);

	if (observer_join_writer(&recording, &process.settings, process.options, WRITER_OF_PROGRAM,
				 own_folder, &buffers, &error)) {
		__atomic_fetch_or(&recording.status->losses, LOSS_NO_WRITER, __ATOMIC_RELAXED);
		complain("not recording: ", &error);
		return;
	}
	if (lacks_observer)
		complain("recording without the observer: ", &reason);

	uint32_t pid_namespace = kernel_pid_namespace();

	process.pid_namespace =
		pid_namespace == recording.status->pid_namespace ? 0 : pid_namespace;
	process.clock = recording.status->clock;
	process.writes_files = true;
	process_use_buffers(&buffers);
}

/* Under `record --lttng=events`, its writer gets no records, but pauses the probes. */
static void follow_record(void)
{
	const char *session = secure_getenv(SESSION_SHM_VARIABLE);
	const char *slash = session ? strrchr(session, '/') : NULL;
	struct recording recording;
	struct buffers buffers;
	char spool[PATH_MAX];

	if (!slash)
		return;
	snprintf(spool, sizeof spool, "%.*s/" SPOOL_FOLDER, (int)(slash - session), session);
	if (recording_name(&recording, spool) == 0 &&
	    observer_find_writer(&recording, &process.settings, process.options, &buffers))
		process_use_buffers(&buffers);
}

static void describe_process(int argc, char **argv)
{
	struct utsname machine = { 0 };
	uintptr_t tid_word = 0;

	kernel_call(SYS_uname, &machine);
	snprintf(process.facts.host, sizeof process.facts.host, "%s", machine.nodename);
	snprintf(process.facts.program, sizeof process.facts.program, "%s",
		 program_invocation_short_name);
	command_line_quote(process.facts.command_line, sizeof process.facts.command_line, argc,
			   argv);
	process.facts.has_rseq = __rseq_size > 0;
	process.facts.rseq_offset = __rseq_offset;
	process.facts.main_stack_top = (uintptr_t)__libc_stack_end;
	process.facts.heap_start = proc_stat_of(PROC_SELF).heap_start;
	process.facts.heap_end_at = (uintptr_t)&__curbrk;
	if (kernel_call(SYS_gettid) == kernel_call(SYS_getpid))
		process.main_thread_pointer = machine_thread_pointer();
	kernel_call(SYS_prctl, PR_GET_NAME, process.facts.thread_name);
	if (kernel_call(SYS_prctl, PR_GET_TID_ADDRESS, &tid_word) == 0 && tid_word)
		process.facts.tid_offset = (long)(tid_word - machine_thread_pointer());
	process.facts.spare_addresses = kernel_address_space_limit() / ADDRESS_SPACE_SHARE;
	process.is_only_runtime = !loader_obstacle();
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

static void choose_clock(void)
{
	struct trace_status status;

	if (process.writes_files)
		return;
	if (process.provider) {
		clock_calibrate(&status);
		clock_join(&status);
		process.clock = status.clock;
		return;
	}
	/* The C API calibrates a better clock when it needs one. */
	clock_use(CLOCK_SOURCE_MONOTONIC);
	process.clock.ticks_per_second = NS_PER_SECOND;
}

static void start_once(int argc, char **argv)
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

	if (has_settings && (directory || (directory = lttng_spool(folder))))
		open_recording(directory, folder);
	else if (!has_settings ||
		 (!secure_getenv(OUTPUT_VARIABLE) && !secure_getenv(LTTNG_VARIABLE)))
		error_shm_report(LOSS_NO_VARIABLES);
	process.provider = lttng_load(folder);
	if (process.provider && !process.writes_files)
		follow_record();
	process.is_lttng_paused = process.settings.paused && !process.writes_files;
	choose_clock();
	setup_modes_and_backends();
	describe_process(argc, argv);
	setup_process();
	pthread_atfork(NULL, NULL, process_wipe_if_forked);
	if (!process.writes_files && !process.provider)
		return;

	uint64_t mask = signals_mask();

	probe_cost_measure(hooks_install);
	signals_restore(mask);
	if (settings_allow_counting(&process.settings))
		sampling_allow(secure_getenv(COUNTING_TEST_VARIABLE));
	if (process.provider) {
		probe_cost_measure_masking();
		sending_start();
	}
	if (process.modes & MODE_MEMORY)
		runtime_heap_watcher()->listen(handle_heap);
}

/* From then on, `record -p` attaches through this runtime. */
static void take_anchor(struct attach_anchor *anchor)
{
	static const struct attach_runtime runtime = { .begin = attach_begin_aside };

	if (anchor->runtime == &runtime)
		return;
	__ctrace_lock_anchor(anchor);
	if (anchor->runtime && anchor->runtime->give_way)
		anchor->runtime->give_way(anchor);
	anchor->runtime = &runtime;
	anchor_unlock(anchor);
}

void runtime_start(const struct ctrace_module *module, int argc, char **argv)
{
	start_once(argc, argv);
	if (module)
		take_anchor(((const struct module_state *)module)->anchor);
}

struct arguments {
	int count;
	char **values;
};

static int attach_if_passed_over(struct dl_phdr_info *object, size_t size, void *context)
{
	struct module_state *state = module_state_of(object);
	const struct arguments *arguments = context;

	(void)size;
	if (!state || state->module.abi_version != CTRACE_ABI_VERSION || !state->anchor)
		return 0;
	take_anchor(state->anchor);
	/* A constructor that is loading this runtime attaches its module itself. */
	if (!state->detach && state->has_begun) {
		state->detach = ctrace_module_detach;
		ctrace_module_attach(&state->module, arguments->count, arguments->values);
	}
	return 0;
}

/* A library that uses the C API may bring the runtime in long after other modules began. */
__attribute__((constructor)) static void attach_earlier_modules(int argc, char **argv)
{
	dl_iterate_phdr(attach_if_passed_over, &(struct arguments){ argc, argv });
}

static void stop(void)
{
	setup_end_process();
	lttng_await_forwarder();
}

/* Priority 0: in a static program too, after the program's own destructors. */
static void (*run_last)(void) __attribute__((section(".fini_array.00000"), used)) = stop;
