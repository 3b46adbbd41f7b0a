#include <pthread.h>
#include <stdio.h>

#define TRACED __attribute__((noipa))

void *other_name(void *counter);

TRACED void *worker(void *counter)
{
	return other_name(counter);
}

TRACED int main(void)
{
	int counter = 0;

	for (int i = 0; i < 3; i++) {
		pthread_t thread;

		pthread_create(&thread, NULL, worker, &counter);
		pthread_join(thread, NULL);
	}
	printf("counter %d\n", counter);
	return 0;
}
