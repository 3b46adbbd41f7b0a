/* The process kills itself with SIGKILL two frames down, which leaves no
   chance to flush anything. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#define TRACED __attribute__((noipa))

TRACED int consume(int n)
{
	return n % 3;
}
TRACED int pull_plug(void)
{
	return kill(getpid(), SIGKILL) != 0;
}

TRACED int run_batch(int size)
{
	int sum = 0;
	for (int i = 0; i < size; i++)
		sum += consume(i);
	printf("sum %d\n", sum);
	fflush(stdout);
	return pull_plug() + 1;
}

TRACED int main(void)
{
	run_batch(3000);
	return 0;
}
