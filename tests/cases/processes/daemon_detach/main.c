/* A daemon forks twice, closes every descriptor, moves to / and opens files of
   its own under the same numbers. Nothing else may write to or close them. */
#define _GNU_SOURCE
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define TRACED __attribute__((noipa))

enum {
	FILES = 32,
	REQUESTS = 50000
};

TRACED int answer(int request)
{
	return request & 1;
}

TRACED void detach(void)
{
	if (setsid() < 0 || fork() != 0)
		_exit(0);
	closefrom(0);
	if (chdir("/"))
		_exit(1);
}

TRACED int serve(void)
{
	int files[FILES], odd = 0, untouched = 0;
	for (int i = 0; i < FILES; i++)
		files[i] = memfd_create("state", 0);
	for (int i = 0; i < REQUESTS; i++)
		odd += answer(i);
	for (int i = 0; i < FILES; i++) {
		struct stat info;
		untouched += fstat(files[i], &info) == 0 && info.st_size == 0;
	}
	return odd == REQUESTS / 2 ? untouched : 0;
}

TRACED int main(void)
{
	int status, untouched = 0;
	/* Adopt the daemon, so that its exit status can be collected here. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	if (fork() == 0) {
		detach();
		return serve() + 100;
	}
	while (wait(&status) > 0)
		if (WIFEXITED(status) && WEXITSTATUS(status) >= 100)
			untouched = WEXITSTATUS(status) - 100;
	printf("untouched files %d\n", untouched);
	return 0;
}
