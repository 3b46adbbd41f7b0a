/* The workers do little but call, so most cancellations unwind from the middle of a probe. */
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>

#define TRACED __attribute__((noipa))

#ifndef WORKERS
#define WORKERS 40
#endif

static sem_t running;
static long steps;
static int tidied;

TRACED void step(void)
{
	steps++;
}

TRACED void tidy(void *unused)
{
	(void)unused;
	tidied++;
}

TRACED void *worker(void *unused)
{
	pthread_cleanup_push(tidy, NULL);
	sem_post(&running);
	pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
	while (steps >= 0)
		step();
	pthread_cleanup_pop(0);
	return unused;
}

TRACED int main(void)
{
	int cancelled = 0;

	sem_init(&running, 0, 0);
	for (int i = 0; i < WORKERS; i++) {
		pthread_t thread;
		void *result;

		if (pthread_create(&thread, NULL, worker, NULL))
			return 1;
		sem_wait(&running);
		usleep(i % 40 * 10);
		pthread_cancel(thread);
		pthread_join(thread, &result);
		cancelled += result == PTHREAD_CANCELED;
	}
	printf("cancelled %d tidied %d\n", cancelled, tidied);
	return 0;
}
