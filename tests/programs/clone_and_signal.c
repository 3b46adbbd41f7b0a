/*
 * A child of clone() shares its parent's thread-local storage, runs while the parent is preempted
 * in a probe, and then has a signal sent to it. Prints how often `step` and `note` were called.
 */
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	TRIALS = 40,
	NOTES = 1000
};

static struct counts {
	long steps;
	long notes;
} * counts;
static volatile sig_atomic_t child_ended;

__attribute__((noinline)) static void step(void)
{
	counts->steps++;
}

__attribute__((noinline)) static void note(void)
{
	counts->notes++;
}

static void on_child_end(int number)
{
	(void)number;
	for (int i = 0; i < NOTES; i++)
		note(); /* NOLINT(bugprone-signal-handler) */
	child_ended = 1;
}

static int child_main(void *unused)
{
	(void)unused;
	return 0;
}

static void try_once(void)
{
	static char stack[1 << 18] __attribute__((aligned(16)));

	signal(SIGCHLD, on_child_end);
	if (clone(child_main, stack + sizeof stack, CLONE_VM | SIGCHLD, NULL) < 0)
		exit(1);
	while (!child_ended)
		step();
	exit(0);
}

int main(void)
{
	cpu_set_t one;
	int status = 0;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	sched_setaffinity(0, sizeof one, &one);
	counts = mmap(NULL, sizeof *counts, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	for (int i = 0; i < TRIALS && !status; i++) {
		if (fork() == 0)
			try_once();
		wait(&status);
	}
	printf("%ld %ld\n", counts->steps, counts->notes);
	return status != 0;
}
