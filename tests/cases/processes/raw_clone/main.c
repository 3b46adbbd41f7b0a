/* A child process is made with clone() on a stack of its own. No fork handler
   runs, and parent and child then make calls at the same time. */
#define _GNU_SOURCE
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

#define TRACED __attribute__((noipa))

static char child_stack[1 << 18] __attribute__((aligned(16)));

TRACED int child_step(int n)
{
	return n % 1000 == 0;
}
TRACED int parent_step(int n)
{
	return n % 1000 == 0;
}

TRACED int child_main(void *steps)
{
	int hits = 0;
	for (int i = 0; i < *(int *)steps; i++)
		hits += child_step(i);
	return hits;
}

TRACED int main(void)
{
	int steps = 20000, status, hits = parent_step(0);
	pid_t pid = clone(child_main, child_stack + sizeof child_stack, SIGCHLD, &steps);
	for (int i = 0; i < 30000; i++)
		hits += parent_step(i);
	if (pid < 0 || waitpid(pid, &status, 0) != pid || !WIFEXITED(status))
		return 1;
	printf("parent %d child %d\n", hits, WEXITSTATUS(status));
	return 0;
}
