/* Mutual recursion and direct, conditional and indirect calls in tail position.
   A tail-called function nests under the function that called it, at every optimisation level. */
#include <stdio.h>

#define TRACED __attribute__((noipa))

typedef long (*sum_fn)(long, long, long, long, long, long);

int is_odd(unsigned n);

TRACED int is_even(unsigned n)
{
	return n == 0 ? 1 : is_odd(n - 1);
}
TRACED int is_odd(unsigned n)
{
	return n == 0 ? 0 : is_even(n - 1);
}

TRACED int negate(int n)
{
	return -n;
}
TRACED int magnitude(int n)
{
	return n < 0 ? negate(n) : n;
}

TRACED long weigh(long a, long b, long c, long d, long e, long f)
{
	return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f;
}

TRACED long dispatch(sum_fn target, long n)
{
	return target(n, 1, 1, 1, 1, n);
}
TRACED int settle(int n)
{
	return n;
}

TRACED int main(void)
{
	int even = settle(is_even(500));
	int size = 0;
	for (int n = -3; n <= 3; n++)
		size += settle(magnitude(n));
	long weight = dispatch(weigh, 10);
	printf("even %d size %d weight %ld\n", even, size, weight);
	return 0;
}
