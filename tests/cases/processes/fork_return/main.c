/* Children are forked two frames down and return through the frames they
   inherit. Calls made before the fork must not be counted again. */
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define TRACED __attribute__((noipa))

static volatile int handlers_run;

TRACED void before_fork(void)
{
	handlers_run++;
}
TRACED void in_parent(void)
{
	handlers_run++;
}
TRACED void in_child(void)
{
	handlers_run++;
}
TRACED int unit(void)
{
	return 1;
}

TRACED int work(int units)
{
	int done = 0;
	while (units--)
		done += unit();
	return done;
}

TRACED int split(void)
{
	return fork() == 0;
}

TRACED int become_worker(void)
{
	int child = split();
	return child ? work(2) + 1 : 0;
}

TRACED int main(void)
{
	pthread_atfork(before_fork, in_parent, in_child);
	int total = work(5);
	for (int i = 0; i < 3; i++) {
		int status, done = become_worker();
		if (done)
			return done + work(4);
		if (wait(&status) < 0 || !WIFEXITED(status))
			return 1;
		total += WEXITSTATUS(status);
	}
	printf("total %d handlers %d\n", total, handlers_run);
	return 0;
}
