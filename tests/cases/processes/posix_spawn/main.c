#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

#define TRACED __attribute__((noipa))

extern char **environ;

TRACED int child_work(void)
{
	return 3;
}

TRACED int by_spawn(const char *path)
{
	pid_t child;
	int status;

	if (posix_spawn(&child, path, NULL, NULL, (char *[]){ "prog", "child", NULL }, environ))
		return 100;
	waitpid(child, &status, 0);
	return WEXITSTATUS(status);
}

TRACED int by_system(void)
{
	return WEXITSTATUS(system("./prog child"));
}
TRACED int by_popen(void)
{
	return WEXITSTATUS(pclose(popen("./prog child", "r")));
}

TRACED int main(int argc, char **argv)
{
	if (argc > 1)
		return child_work();
	printf("total %d\n", by_spawn(argv[0]) + by_spawn("./absent") + by_system() + by_popen());
	return 0;
}
