#include <setjmp.h>
#include <stdio.h>

#define TRACED __attribute__((noipa))

static jmp_buf landing;

/** @ProfileGroup("kept") */
static inline int keep_leaf(int n)
{
	if (n == 3)
		longjmp(landing, 1);
	return n;
}

TRACED int plumbing(int n)
{
	return keep_leaf(n) + 1;
}
TRACED int more_plumbing(int n)
{
	return plumbing(n);
}

/** @ProfileGroup("kept") */
static inline int keep_request(int n)
{
	return more_plumbing(n) + keep_leaf(0);
}

TRACED int serve(int n)
{
	if (setjmp(landing))
		return 100;
	return keep_request(n);
}

/** @ProfileGroup("kept") */
TRACED int keep_descend(int depth)
{
	return depth ? keep_descend(depth - 1) + serve(depth) : 0;
}

TRACED int main(void)
{
	int total = 0;

	for (int n = 0; n < 5; n++)
		total += serve(n);
	printf("total %d\n", total + keep_descend(3));
	return 0;
}
