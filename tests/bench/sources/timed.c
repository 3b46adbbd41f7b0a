/*
 * timed          prints how many steps make hundred_calls() take 50 µs
 * timed STEPS    prints its median time in nanoseconds
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef __clang__
#define OPAQUE __attribute__((noinline))
#else
#define OPAQUE __attribute__((noipa))
#endif

enum {
	RUNS = 1001,
	WANTED_NS = 50000,
	TRIAL_STEPS = 1000
};

OPAQUE static unsigned long scramble(unsigned long value, long steps)
{
	while (steps--)
		value = (value ^ value >> 29) * 0x9e3779b97f4a7c15;
	return value;
}

OPAQUE static unsigned long hundred_calls(unsigned long value, long steps)
{
	for (int i = 0; i < 100; i++)
		value = scramble(value + 1, steps);
	return value;
}

static long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

static int ascending(const void *a, const void *b)
{
	return (*(const long *)a > *(const long *)b) - (*(const long *)a < *(const long *)b);
}

static long median_ns(long steps)
{
	static long took[RUNS];

	for (int i = 0; i < RUNS; i++) {
		long begin = now_ns();

		hundred_calls(i, steps);
		took[i] = now_ns() - begin;
	}
	qsort(took, RUNS, sizeof *took, ascending);
	return took[RUNS / 2];
}

int main(int argc, char **argv)
{
	printf("%ld\n", argc > 1 ? median_ns(strtol(argv[1], NULL, 10))
				 : TRIAL_STEPS * WANTED_NS / median_ns(TRIAL_STEPS));
}
