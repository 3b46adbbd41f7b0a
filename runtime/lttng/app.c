#include "runtime/lttng/app.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <lttng/tracepoint.h>
#include <lttng/ust-fork.h>
#include <lttng/ust-thread.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/session/settings.h"
#include "runtime/sys/monotonic.h"

struct host host;
__thread unsigned host_works_for_lttng;

static __thread sigset_t mask_before_fork __attribute__((tls_model("initial-exec")));

static void before_fork(void)
{
	host_works_for_lttng++;
	lttng_ust_before_fork(&mask_before_fork);
}

static void after_fork_in_parent(void)
{
	lttng_ust_after_fork_parent(&mask_before_fork);
	host_works_for_lttng--;
}

static void after_fork_in_child(void)
{
	lttng_ust_after_fork_child(&mask_before_fork);
	host_works_for_lttng--;
}

/* With that library wrapping fork(), our handlers would take its locks a second time. */
static bool has_fork_wrapper(void)
{
	Dl_info found;

	/* Sanitizers wrap fork() in their turn, but not this. */
	return dladdr(dlsym(RTLD_DEFAULT, "daemon"), &found) &&
	       strstr(found.dli_fname, "liblttng-ust-fork");
}

static void note_state_dump(void *data, void *session)
{
	(void)data;
	(void)session;
	host.sessions++;
}

static void read_command_line(void)
{
	int fd = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return;
	ssize_t length = read(fd, host.command_line, sizeof host.command_line - 1);

	close(fd);
	for (ssize_t i = 0; i < length - 1; i++)
		if (!host.command_line[i])
			host.command_line[i] = ' ';
}

static void open_session_shm(void)
{
	const char *path = secure_getenv(SESSION_SHM_VARIABLE);

	host.ledger = path ? session_shm_map(path, false, true) : NULL;
	if (host.ledger) {
		host.ledger->modules++;
		host.counting = 1;
	}
}

void host_prepare_thread(void)
{
	lttng_ust_init_thread();
	/* Threads go on making calls during exit(). Our constructor runs too early for this. */
	tracepoint_disable_destructors();
}

void host_adopt(void (*in_child)(void))
{
	void *frame;

	/*
	 * Loads the unwinder now. At exit LTTng-UST cancels its threads, and glibc aborts if it
	 * cannot load the unwinder then, as after chroot() or with no descriptor left.
	 */
	backtrace(&frame, 1);
	host.image = monotonic_ns();
	/* A copy, since a server may write its arguments over it. */
	snprintf(host.program, sizeof host.program, "%s", program_invocation_short_name);
	snprintf(host.options, sizeof host.options, "%s", secure_getenv(OPTIONS_VARIABLE) ?: "");
	read_command_line();
	open_session_shm();
	/* LTTng-UST has no hook for a session's start, but dumps its own state then. */
	lttng_ust_tracepoint_provider_register("lttng_ust_statedump", "end",
					       (void (*)(void))note_state_dump, NULL,
					       "struct lttng_ust_session *, session");
	pthread_atfork(NULL, NULL, in_child);
	if (!has_fork_wrapper())
		pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}
