/* OpenMP runs outlined loop bodies and tasks on a thread pool that is still
   alive when main returns. */
#include <stdio.h>

#define TRACED __attribute__((noipa))

TRACED long digit(long n)
{
	return n % 10;
}
TRACED long score(long n)
{
	return digit(n) + 1;
}

TRACED long sum_by_loop(long count)
{
	long sum = 0;
#pragma omp parallel for num_threads(4) schedule(static, 7) reduction(+ : sum)
	for (long n = 0; n < count; n++)
		sum += score(n);
	return sum;
}

TRACED long sum_by_tasks(long count)
{
	long sum = 0;
#pragma omp parallel num_threads(4)
#pragma omp single
	for (long n = 0; n < count; n++) {
#pragma omp task firstprivate(n) shared(sum)
		__atomic_fetch_add(&sum, score(n), __ATOMIC_RELAXED);
	}
	return sum;
}

TRACED int main(void)
{
	long loop = sum_by_loop(1000);
	long tasks = sum_by_tasks(100);
	printf("loop %ld tasks %ld\n", loop, tasks);
	return 0;
}
