/* Two thousand threads, ten at a time, each make two calls and end. Whatever
   is set up per thread has to be cheap and has to be given back. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#define TRACED __attribute__((noipa))

enum {
	WAVES = 200,
	WIDTH = 10
};

static atomic_int served;

TRACED void serve(void)
{
	served++;
}

TRACED void *worker(void *arg)
{
	serve();
	serve();
	return arg;
}

TRACED int run_wave(void)
{
	pthread_t threads[WIDTH];
	int started = 0;
	while (started < WIDTH && pthread_create(&threads[started], NULL, worker, NULL) == 0)
		started++;
	for (int i = 0; i < started; i++)
		pthread_join(threads[i], NULL);
	return started;
}

TRACED int main(void)
{
	int threads = 0;
	for (int i = 0; i < WAVES; i++)
		threads += run_wave();
	printf("threads %d served %d\n", threads, (int)served);
	return 0;
}
