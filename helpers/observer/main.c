/* ctrace-observer: watches a recording from outside. `record` or the runtime starts it. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/base/daemonize.h"
#include "helpers/observer/sampler.h"
#include "helpers/observer/sched_collector.h"

/*
 * If it had to wait for the program to yield a processor, samples would gather where the program
 * sleeps. A short time slice lets it in at once, on Linux 6.12 and later.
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

	syscall(SYS_sched_setattr, 0, &wanted, 0);
	prctl(PR_SET_TIMERSLACK, 1);
}

/* Watching takes a descriptor for each processor and thread that is there at the start. */
static void allow_many_descriptors(void)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

/* Its arguments are `sample FOLDER`, or `gather FOLDER ROLE MAX_SIZE`. */
int main(int argc, char **argv)
{
	bool samples = argc == 3 && strcmp(argv[1], "sample") == 0;
	bool gathers = argc == 5 && strcmp(argv[1], "gather") == 0;

	if (!samples && !gathers) {
		fputs("ctrace-observer is started by 'ctrace record', not by hand\n", stderr);
		return 2;
	}
	daemonize(true, (const int[]){ SIGPIPE, SIGXFSZ, 0 });
	ask_to_wake_on_time();
	allow_many_descriptors();

	struct error error = { "" };
	struct post post;
	int64_t role = samples ? ROLE_SAMPLER : strtoll(argv[3], NULL, 10);
	int taken = post_take(&post, argv[2], role, &error);

	if (taken <= 0)
		post_answer(error.message);
	else if (samples)
		sampler_run(&post);
	else
		gatherer_run(&post, gatherer_root(role), strtoull(argv[4], NULL, 10));
	return taken < 0;
}
