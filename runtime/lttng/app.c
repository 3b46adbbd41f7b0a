#include "runtime/lttng/app.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <lttng/tracepoint.h>
#include <lttng/ust-fork.h>
#include <lttng/ust-thread.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/format/clock.h"
#include "runtime/lttng/ust/session_start.h"
#include "runtime/session/settings.h"
#include "runtime/sys/kernel.h"

struct app app;
__thread unsigned app_in_lttng_code;

static __thread sigset_t mask_before_fork __attribute__((tls_model("initial-exec")));

static void before_fork(void)
{
	app_in_lttng_code++;
	lttng_ust_before_fork(&mask_before_fork);
}

static void after_fork_in_parent(void)
{
	lttng_ust_after_fork_parent(&mask_before_fork);
	app_in_lttng_code--;
}

static void after_fork_in_child(void)
{
	lttng_ust_after_fork_child(&mask_before_fork);
	app_in_lttng_code--;
}

/* If liblttng-ust-fork wraps fork(), our handlers would take its locks a second time. */
static bool has_fork_wrapper(void)
{
	Dl_info found;

	/* Looks up daemon(), since sanitizers wrap fork() too. */
	return dladdr(dlsym(RTLD_DEFAULT, "daemon"), &found) &&
	       strstr(found.dli_fname, "liblttng-ust-fork");
}

static void note_session_start(void *data, void *session)
{
	(void)data;
	(void)session;
	app.session_epoch++;
}

static void read_command_line(void)
{
	long length =
		kernel_read_text("/proc/self/cmdline", app.command_line, sizeof app.command_line);

	for (long i = 0; i < length - 1; i++)
		if (!app.command_line[i])
			app.command_line[i] = ' ';
}

static void open_session_shm(void)
{
	const char *path = secure_getenv(SESSION_SHM_VARIABLE);

	app.shm = path ? session_shm_map(path, false, true) : NULL;
	if (app.shm) {
		app.shm->modules++;
		app.has_shm = 1;
	}
}

void app_prepare_thread(void)
{
	lttng_ust_init_thread();
	/* Threads still make calls during exit(). Our constructor runs too early to do this. */
	tracepoint_disable_destructors();
}

bool app_start_thread(void *(*run)(void *), const char *name)
{
	pthread_t thread;
	sigset_t all, mask;

	/* Through glibc, which keeps the signal that setuid() needs. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &mask);

	bool has_started = pthread_create(&thread, NULL, run, NULL) == 0;

	pthread_sigmask(SIG_SETMASK, &mask, NULL);
	if (has_started) {
		pthread_setname_np(thread, name);
		pthread_detach(thread);
	}
	return has_started;
}

__attribute__((constructor)) static void begin(void)
{
	void *frame;

	/*
	 * Loads the unwinder now. At exit LTTng-UST cancels its threads, and glibc aborts if it
	 * cannot load the unwinder then, as after chroot() or with no descriptor left.
	 */
	backtrace(&frame, 1);
	app.image = monotonic_ns();
	/* A copy, since a server may overwrite its arguments to set its title. */
	snprintf(app.program, sizeof app.program, "%s", program_invocation_short_name);
	snprintf(app.options, sizeof app.options, "%s", secure_getenv(OPTIONS_VARIABLE) ?: "");
	read_command_line();
	open_session_shm();
	session_start_hook_install(note_session_start, NULL);
	if (!has_fork_wrapper())
		pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}
