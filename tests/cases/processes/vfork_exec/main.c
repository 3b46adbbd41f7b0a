/* A vfork child enters a function and never leaves it, all in memory that it
   shares with its parent. The parent's own stack must be unaffected. */
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define TRACED __attribute__((noipa))

TRACED int child_work(void)
{
	return 4;
}

TRACED void replace_image(const char *path)
{
	execl(path, path, "child", (char *)NULL);
	_exit(1);
}

TRACED int reap(pid_t pid)
{
	int status;
	if (waitpid(pid, &status, 0) != pid || !WIFEXITED(status))
		return -100;
	return WEXITSTATUS(status);
}

TRACED int launch(const char *path)
{
	pid_t pid = vfork();
	if (pid == 0)
		replace_image(path);
	return reap(pid) + 10;
}

TRACED int main(int argc, char **argv)
{
	if (argc > 1)
		return child_work() + 1;
	int total = launch(argv[0]);
	total += launch("./no-such-program");
	total += launch(argv[0]);
	printf("total %d\n", total);
	return 0;
}
