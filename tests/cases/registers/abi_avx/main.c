/* 256-bit vectors fill the eight argument registers and carry the result. Their
   upper halves must survive a thread's first probe and every later one. */
#include <pthread.h>
#include <stdio.h>

#define TRACED __attribute__((noipa))
#define UNTRACED __attribute__((noipa, no_instrument_function))

typedef double lanes __attribute__((vector_size(32)));

TRACED lanes blend(lanes a, lanes b, lanes c, lanes d, lanes e, lanes f, lanes g, lanes h)
{
	return a + b + c + d + e + f + g + h;
}

UNTRACED static void *check(void *wrong)
{
	for (int n = 1; n <= 30000; n++) {
		lanes v = { n, n + 1, n + 2, n + 3 };
		lanes sum = blend(v, 2 * v, 3 * v, 4 * v, 5 * v, 6 * v, 7 * v, 8 * v);
		for (int lane = 0; lane < 4; lane++)
			*(int *)wrong += sum[lane] != 36.0 * (n + lane);
	}
	return NULL;
}

TRACED int main(void)
{
	pthread_t thread;
	int wrong = 0;
	check(&wrong);
	if (pthread_create(&thread, NULL, check, &wrong))
		return 1;
	pthread_join(thread, NULL);
	printf("wrong lanes %d\n", wrong);
	return wrong != 0;
}
