/* Threads run on the smallest stacks, 16 KiB on x86-64, and use 3 KiB themselves,
   which leaves little for large thread-local data or for a probe's slow path. */
#include <limits.h>
#include <pthread.h>
#include <stdio.h>

#define TRACED __attribute__((noipa))

enum {
	THREADS = 4,
	ROUNDS = 20000,
	SCRATCH = 3072
};

TRACED void stamp(volatile char *scratch, int i)
{
	scratch[i % SCRATCH] = 1;
}

TRACED void *worker(void *result)
{
	volatile char scratch[SCRATCH];
	for (int i = 0; i < ROUNDS; i++)
		stamp(scratch, i);
	for (int i = 0; i < SCRATCH; i++)
		*(int *)result += scratch[i];
	return NULL;
}

TRACED int main(void)
{
	pthread_attr_t attr;
	int stamped = 0;
	pthread_attr_init(&attr);
	if (pthread_attr_setstacksize(&attr, PTHREAD_STACK_MIN))
		return 1;
	for (int i = 0; i < THREADS; i++) {
		pthread_t thread;
		if (pthread_create(&thread, &attr, worker, &stamped))
			return 2;
		pthread_join(thread, NULL);
	}
	printf("stamped %d\n", stamped);
	return 0;
}
