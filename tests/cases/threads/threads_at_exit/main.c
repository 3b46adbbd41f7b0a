/* main returns while two threads are blocked and two are still making calls.
   All that they did before the barrier must be in the trace. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#define TRACED __attribute__((noipa))

static pthread_barrier_t ready;
static atomic_int prepared;

TRACED void prepare(void)
{
	prepared++;
}
TRACED int poll_once(void)
{
	return 0;
}

TRACED void stay(int busy)
{
	pthread_barrier_wait(&ready);
	for (unsigned n = 1;; n++) {
		if (!busy)
			pause();
		poll_once();
		if (n % 1000 == 0)
			usleep(1);
	}
}

TRACED void *worker(void *busy)
{
	for (int i = 0; i < 100; i++)
		prepare();
	stay(busy != NULL);
	return NULL;
}

TRACED int main(void)
{
	pthread_barrier_init(&ready, NULL, 5);
	for (int i = 0; i < 4; i++) {
		pthread_t thread;
		if (pthread_create(&thread, NULL, worker, i % 2 ? &ready : NULL))
			return 1;
	}
	pthread_barrier_wait(&ready);
	usleep(2000);
	printf("prepared %d\n", (int)prepared);
	return 0;
}
