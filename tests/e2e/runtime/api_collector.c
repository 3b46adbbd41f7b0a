/*
 * A library to preload. It collects the whole run with the C API, and each process that calls
 * exit() writes its profile to api-PID.json in the folder where the program started.
 */
#include <ctrace.h>
#include <limits.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	COLLECTOR_FAILED = 99
};

static char folder[PATH_MAX];

__attribute__((constructor)) static void start_collecting(void)
{
	if (!getcwd(folder, sizeof folder) || ctrace_start(CTRACE_FLAG_TIME) != 0)
		_exit(COLLECTOR_FAILED);
}

__attribute__((destructor)) static void write_profile(void)
{
	char path[sizeof folder + sizeof "/api-2147483647.json"];

	/* One case replaces getpid(). */
	snprintf(path, sizeof path, "%s/api-%ld.json", folder, syscall(SYS_getpid));

	FILE *out = fopen(path, "w");

	if (!out || ctrace_json(out) != 0 || fclose(out) != 0)
		_exit(COLLECTOR_FAILED);
}
