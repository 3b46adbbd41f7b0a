#include <stdio.h>

static volatile long values[14] = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14 };
static volatile long ticks;

/** @ProfileGroup("inlined") */
static inline void tick(void)
{
	ticks = 1;
}

static __attribute__((noinline)) void frugal(void)
{
	tick();
	ticks = 2;
}

static __attribute__((noinline)) long juggle(void)
{
	long a = values[0], b = values[1], c = values[2], d = values[3], e = values[4],
	     f = values[5], g = values[6], h = values[7], i = values[8], j = values[9],
	     k = values[10], l = values[11], m = values[12], n = values[13];

	frugal();
	values[0] = a, values[1] = b, values[2] = c, values[3] = d, values[4] = e, values[5] = f,
	values[6] = g, values[7] = h, values[8] = i, values[9] = j, values[10] = k, values[11] = l,
	values[12] = m, values[13] = n;
	return 0;
}

int main(void)
{
	long sum = juggle();

	for (int i = 0; i < 14; i++)
		sum += values[i];
	printf("sum %ld\n", sum);
	return 0;
}
