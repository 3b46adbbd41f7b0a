#include <cstdio>
#include <pthread.h>

#define TRACED __attribute__((noipa))

static pthread_key_t key;
static int released;

TRACED void release()
{
	released++;
}

struct Cache {
	int uses;
	TRACED ~Cache()
	{
		release();
		uses = -1;
	}
};

static thread_local Cache cache;

TRACED void drop(void *rounds)
{
	release();
	if (long left = (long)rounds - 1)
		pthread_setspecific(key, (void *)left);
}

TRACED void quit()
{
	pthread_exit(nullptr);
}

TRACED void *worker(void *quits)
{
	cache.uses++;
	pthread_setspecific(key, (void *)4);
	if (quits)
		quit();
	return nullptr;
}

TRACED int main()
{
	pthread_key_create(&key, drop);
	for (long i = 0; i < 6; i++) {
		pthread_t thread;

		pthread_create(&thread, nullptr, worker, (void *)(i % 2));
		pthread_join(thread, nullptr);
	}
	std::printf("released %d\n", released);
}
