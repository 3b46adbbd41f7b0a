#include <stdlib.h>

#define TRACED __attribute__((noipa))

void check(int n);

TRACED void release(int *held)
{
	*held = 0;
}

/** @ProfileGroup("c") */
TRACED _Noreturn void refuse(void)
{
	check(1);
	abort();
}

/** @ProfileGroup("c") */
TRACED int visit(int n)
{
	__attribute__((cleanup(release))) int held = 1;

	if (n < 0)
		refuse();
	check(n);
	return held;
}
