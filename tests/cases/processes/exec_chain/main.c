/* One process execs itself twice from a nested call, after an exec that fails.
   Each image's calls must survive, though no exit handler runs. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define TRACED __attribute__((noipa))

TRACED int item(int n)
{
	return n;
}

TRACED int try_exec(const char *path, int stage)
{
	char text[16];
	snprintf(text, sizeof text, "%d", stage);
	fflush(stdout);
	return execl(path, path, text, (char *)NULL) == -1;
}

TRACED int advance(const char *self, int stage)
{
	int failures = try_exec("./no-such-program", stage);
	return failures + try_exec(self, stage);
}

TRACED int main(int argc, char **argv)
{
	int stage = argc > 1 ? atoi(argv[1]) : 1, sum = 0;
	for (int i = 0; i < 10; i++)
		sum += item(stage);
	printf("stage %d sum %d\n", stage, sum);
	return stage < 3 && advance(argv[0], stage + 1);
}
