/* exit() is called 20 frames down, and an atexit handler then makes calls on
   top of frames that will never return. */
#include <stdio.h>
#include <stdlib.h>

#define TRACED __attribute__((noipa))

TRACED int close_table(int n)
{
	return n;
}

TRACED void shut_down(void)
{
	int closed = 0;
	for (int i = 0; i < 3; i++)
		closed += close_table(1);
	printf("closed %d\n", closed);
}

TRACED void fatal(void)
{
	exit(7);
}

TRACED int nest(int left)
{
	volatile int here = left;
	if (left > 1)
		nest(left - 1);
	else
		fatal();
	return here;
}

TRACED int main(void)
{
	atexit(shut_down);
	nest(20);
	return 0;
}
