#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define TRACED __attribute__((noipa))

TRACED int step(int n)
{
	return n & 1;
}

TRACED int work(int steps)
{
	int sum = 0;

	while (steps--)
		sum += step(steps);
	return sum;
}

TRACED int split(int bare)
{
	pid_t child = bare ? (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) : _Fork();
	int status;

	if (!child)
		_exit(work(10));
	waitpid(child, &status, 0);
	return WEXITSTATUS(status);
}

TRACED void *splitter(void *total)
{
	for (int i = 0; i < 20; i++)
		*(int *)total += split(i % 2);
	return NULL;
}

TRACED int main(void)
{
	pthread_t thread;
	int total = 0;

	pthread_create(&thread, NULL, splitter, &total);
	work(100000);
	pthread_join(thread, NULL);
	printf("total %d\n", total);
	return 0;
}
