#include "runtime/lttng/last_thread.h"

#include <dirent.h>
#include <fnmatch.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/lttng/app.h"
#include "runtime/sys/kernel.h"

enum {
	CHECKS_PER_SECOND = 20
};

/* LTTng-UST names its threads after the program. They and ours have all signals blocked. */
static bool is_helper(long tid)
{
	char path[64], status[4096];

	snprintf(path, sizeof path, "/proc/self/task/%ld/status", tid);
	return kernel_read_text(path, status, sizeof status) > 0 &&
	       fnmatch("Name:\t@(ctrace-guard|ctrace-sampler|ctrace-exit|*-ust)\n*SigBlk:"
		       "\tfffffff*",
		       status, FNM_EXTMATCH) == 0;
}

static bool are_only_helpers_left(void)
{
	DIR *tasks = opendir("/proc/self/task");
	bool only_helpers = tasks != NULL;

	for (struct dirent *task; only_helpers && (task = readdir(tasks));) {
		long tid = strtol(task->d_name, NULL, 10);

		only_helpers = !tid || tid == app.pid || is_helper(tid);
	}
	if (tasks)
		closedir(tasks);
	return only_helpers;
}

static void *await_last_thread(void *unused)
{
	(void)unused;
	app_in_lttng_code = 1;
	/* Twice, since a thread may start another and end while the list is read. */
	for (int times = 0; times < 2; times = are_only_helpers_left() ? times + 1 : 0)
		kernel_sleep(NS_PER_SECOND / CHECKS_PER_SECOND);
	/* The exit handlers' calls are the program's own. */
	app_in_lttng_code = 0;
	exit(0);
}

static void at_first_threads_end(void *unused)
{
	(void)unused;
	app_start_thread(await_last_thread, "ctrace-exit");
}

void last_thread_watch(void)
{
	static pthread_key_t key;
	static bool has_key;

	if (!has_key)
		has_key = pthread_key_create(&key, at_first_threads_end) == 0;
	if (has_key && kernel_call(SYS_gettid) == app.pid)
		pthread_setspecific(key, &key);
}
