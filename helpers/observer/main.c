/* ctrace-observer: watches a recording from outside. `record` or the runtime starts it. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/process/bus_errors.h"
#include "common/process/daemonize.h"
#include "helpers/observer/role_lock.h"
#include "helpers/writer/writer.h"
#include "runtime/sys/sandbox.h"

/*
 * If the observer had to wait for the program to yield a processor, its samples would be biased
 * towards where the program sleeps. With a short time slice it preempts the program at once, on
 * Linux 6.12 and later.
 */
static void ask_to_wake_on_time(void)
{
	const struct {
		uint32_t size, policy;
		uint64_t flags;
		int32_t nice;
		uint32_t priority;
		uint64_t slice_ns, deadline_ns, period_ns;
	} wanted = { .size = sizeof wanted,
		     .nice = getpriority(PRIO_PROCESS, 0),
		     .slice_ns = 100000 };

	if (!sandbox_kills_for(SYS_sched_setattr))
		syscall(SYS_sched_setattr, 0, &wanted, 0);
	prctl(PR_SET_TIMERSLACK, 1);
}

/* Collecting needs a descriptor for each pair of a processor and an initial thread. */
static void allow_many_descriptors(void)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

/* It ends after the program, so a signal that is sent to both must not lose the last calls. */
static int write_files(char **argv)
{
	struct error error = { "" };

	signal(SIGTERM, SIG_IGN);
	signal(SIGINT, SIG_IGN);
	signal(SIGHUP, SIG_IGN);

	struct writer *writer = writer_open(argv[2], argv[3], argv[4], &error);

	report_startup(error.message);
	if (writer)
		writer_run(writer);
	return !writer;
}

/*
 * The arguments are `write FOLDER NUMBERS OPTIONS`, `add FOLDER MAX_SIZE`, or `collect FOLDER ROLE
 * MAX_SIZE [summed]`.
 */
int main(int argc, char **argv)
{
	bool writes = argc == 5 && strcmp(argv[1], "write") == 0;
	bool adds = argc == 4 && strcmp(argv[1], "add") == 0;
	bool collects = (argc == 5 || argc == 6) && strcmp(argv[1], "collect") == 0;

	if (!writes && !adds && !collects) {
		fputs("ctrace-observer is started by 'ctrace record', not by hand\n", stderr);
		return 2;
	}
	daemonize(true, (const int[]){ SIGPIPE, SIGXFSZ, 0 });
	if (!adds)
		ask_to_wake_on_time();
	allow_many_descriptors();
	bus_errors_survive();
	if (writes)
		return write_files(argv);

	struct error error = { "" };
	struct role_lock lock;
	int64_t role = adds ? ROLE_ADDER : strtoll(argv[3], NULL, 10);
	int taken = role_lock_take(&lock, argv[2], role, &error);

	if (taken <= 0)
		report_startup(error.message);
	else if (adds)
		adder_run(&lock, strtoull(argv[3], NULL, 10));
	else
		sched_collector_run(&lock, collector_root_pid(role), strtoull(argv[4], NULL, 10),
				    argc == 6);
	return taken < 0;
}
