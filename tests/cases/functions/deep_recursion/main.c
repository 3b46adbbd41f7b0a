/* One function recurses 200,000 frames deep on a 256 MiB stack. */
#include <pthread.h>
#include <stdio.h>

#define TRACED __attribute__((noipa))

enum {
	DEPTH = 200000
};

TRACED long bottom(void)
{
	return 0;
}

TRACED long descend(long left)
{
	/* Reading a volatile after the call keeps this from becoming a loop. */
	volatile long here = left;
	long below = left > 1 ? descend(left - 1) : bottom();
	return below + here;
}

TRACED void *diver(void *result)
{
	*(long *)result = descend(DEPTH);
	return NULL;
}

TRACED int main(void)
{
	pthread_attr_t attr;
	pthread_t thread;
	long sum = 0;
	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, 256 << 20);
	if (pthread_create(&thread, &attr, diver, &sum))
		return 1;
	pthread_join(thread, NULL);
	printf("sum %ld\n", sum);
	return 0;
}
