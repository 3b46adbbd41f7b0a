#define _GNU_SOURCE
#include <sched.h>
#include <stdio.h>
#include <sys/wait.h>
#define TRACED __attribute__((noipa))

TRACED int child_step(int n)
{
	return n & 1;
}
TRACED int child_main(void *total)
{
	for (int n = 0; n < 300000; n++)
		*(int *)total += child_step(n);
	return 0;
}
int main(void)
{
	char stack[1 << 15] __attribute__((aligned(16)));
	int other = 0;
	pid_t child = clone(child_main, stack + sizeof stack, CLONE_VM | SIGCHLD, &other);

	waitpid(child, NULL, 0);
	printf("%d\n", other);
}
