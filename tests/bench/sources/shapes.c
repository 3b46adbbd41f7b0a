/*
 * shapes threads N     N threads, each inside a call at one moment
 * shapes branches N    a recursion that makes 2^N calls, each on a stack of its own
 * shapes collected N   N calls, collected by the C API
 */
#include <ctrace.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#ifdef __clang__
#define OPAQUE __attribute__((noinline))
#else
#define OPAQUE __attribute__((noipa))
#endif

static pthread_barrier_t all_there;
static volatile int sink;

OPAQUE static void branch(long levels)
{
	if (levels > 1) {
		branch(levels - 1);
		branch(levels - 1);
	}
	sink++;
}

static void *meet(void *unused)
{
	branch(1);
	pthread_barrier_wait(&all_there);
	return unused;
}

int main(int argc, char **argv)
{
	long count = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
	pthread_t thread;

	if (!count)
		return 2;
	if (strcmp(argv[1], "threads") == 0) {
		pthread_barrier_init(&all_there, NULL, count);
		while (--count)
			if (pthread_create(&thread, NULL, meet, NULL))
				return 1;
		meet(NULL);
	} else if (strcmp(argv[1], "branches") == 0) {
		branch(count);
	} else {
#ifdef WITH_API
		ctrace_start(CTRACE_FLAG_TIME);
#endif
		while (count--)
			branch(1);
	}
	return 0;
}
