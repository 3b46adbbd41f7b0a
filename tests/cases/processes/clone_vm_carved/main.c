#define _GNU_SOURCE
#include <sched.h>
#include <stdio.h>
#include <sys/wait.h>

#define TRACED __attribute__((noipa))

TRACED int parent_step(int n)
{
	return n & 1;
}
TRACED int child_step(int n)
{
	return n & 1;
}

TRACED int child_main(void *total)
{
	for (int n = 0; n < 30000; n++)
		*(int *)total += child_step(n);
	return 0;
}

TRACED int run_beside(char *stack_top)
{
	int own = 0, other = 0;
	pid_t child = clone(child_main, stack_top, CLONE_VM | SIGCHLD, &other);

	for (int n = 0; n < 100000; n++)
		own += parent_step(n);
	waitpid(child, NULL, 0);
	return own + other;
}

TRACED int main(void)
{
	char stack[1 << 15] __attribute__((aligned(16)));
	int total = run_beside(stack + sizeof stack);

	total += run_beside(stack + sizeof stack);
	printf("total %d\n", total);
	return 0;
}
