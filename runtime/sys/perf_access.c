#include "runtime/sys/perf_access.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/sys/kernel.h"
#include "runtime/sys/sandbox.h"

enum {
	HIGHEST_USABLE_PARANOIA = 2
};

int perf_open(struct perf_event_attr wanted, int tid, int cpu)
{
	static int is_fatal = -1;

	if (is_fatal < 0)
		is_fatal = sandbox_kills_for(SYS_perf_event_open);
	if (is_fatal) {
		errno = EPERM;
		return -1;
	}
	wanted.size = sizeof wanted;
	wanted.exclude_kernel = wanted.exclude_hv = true;
	return (int)syscall(SYS_perf_event_open, &wanted, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

int perf_explain(const char *purpose, int cause, struct error *error)
{
	char text[16];
	bool has_events =
		kernel_read_text("/proc/sys/kernel/perf_event_paranoid", text, sizeof text) > 0;
	long paranoia = strtol(text, NULL, 10);

	if (cause == EACCES && paranoia > HIGHEST_USABLE_PARANOIA)
		return error_set(error, 0,
				 "%s: kernel.perf_event_paranoid is %ld; run 'sudo sysctl "
				 "kernel.perf_event_paranoid=2'",
				 purpose, paranoia);
	if (cause == ENOSYS && !has_events)
		return error_set(error, 0,
				 "%s: this kernel has no perf_event_open; it takes one built with "
				 "CONFIG_PERF_EVENTS",
				 purpose);
	if (cause == EACCES || cause == EPERM || cause == ENOSYS)
		return error_set(
			error, 0,
			"%s: a sandbox forbids perf_event_open; allow it in the seccomp "
			"profile, as 'docker run --cap-add=PERFMON' does, or in a service's "
			"SystemCallFilter=",
			purpose);
	return error_set(error, cause, "%s: perf_event_open failed", purpose);
}
