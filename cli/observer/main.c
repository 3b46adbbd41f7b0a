/* ctrace-observer: watches a recording from outside. `record` or the runtime starts it. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cli/observer/sampler.h"
#include "runtime/detached.h"

/* Whoever reads the program's output must not have to wait for this process. */
static void drop_inheritance(void)
{
	closefrom(DETACHED_LINE + 1);

	int null = open("/dev/null", O_RDWR);

	for (int fd = 0; fd < DETACHED_LINE; fd++)
		if (dup2(null, fd) < 0)
			close(fd);
	if (null > DETACHED_LINE)
		close(null);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
}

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

int main(int argc, char **argv)
{
	struct error error = { "" };

	if (argc != 3 || strcmp(argv[1], "sample") != 0) {
		fputs("ctrace-observer is started by 'ctrace record', not by hand\n", stderr);
		return 2;
	}
	drop_inheritance();
	ask_to_wake_on_time();

	struct post post;
	int taken = post_take(&post, argv[2], ROLE_SAMPLER, &error);

	if (taken > 0)
		sampler_run(&post);
	else
		post_answer(error.message);
	return taken < 0;
}
