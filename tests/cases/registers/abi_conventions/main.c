/* Functions outside the usual convention: a naked one, an ms_abi one, and a small
   helper across which the optimiser keeps values in scratch registers. */
#include <stdio.h>

#define TRACED __attribute__((noipa))
#define UNUSED __attribute__((unused))

__attribute__((naked, noipa)) long raw_difference(UNUSED long a, UNUSED long b)
{
	__asm__("mov %rdi, %rax\n\tsub %rsi, %rax\n\tret");
}

TRACED __attribute__((ms_abi)) double foreign(long a, double b, long c, double d, long e)
{
	return a + 2 * b + 3 * c + 4 * d + 5 * e;
}

/* Not noipa, and so not counted: its caller may rely on the registers it spares. */
__attribute__((noinline)) static long successor(long n)
{
	return n + 1;
}

TRACED long juggle(long a, long b, long c, long d, long e, long f)
{
	long next = successor(a);
	return next * b + next * c * d + (next ^ e) - (next ^ f) + a;
}

TRACED int main(void)
{
	int wrong = 0;
	for (long n = 0; n < 10000; n++) {
		wrong += raw_difference(n, 3) != n - 3;
		wrong += foreign(n, 0.5, 2, 0.25, 3) != n + 23;
		wrong += juggle(n, 2, 3, 4, 5, 5) != 15 * n + 14;
	}
	printf("wrong %d\n", wrong);
	return wrong != 0;
}
