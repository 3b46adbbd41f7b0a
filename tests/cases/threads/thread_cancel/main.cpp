// A thread makes many calls with a cancellation pending; it may only be unwound at
// its own cancellation point. Names are compared with the parameter list stripped.
#include <cstdio>
#include <pthread.h>
#include <unistd.h>

#define TRACED __attribute__((noipa))

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
static int computed, unlocked;

TRACED void compute()
{
	computed++;
}
TRACED void unlock()
{
	unlocked++;
}

struct Guard {
	~Guard()
	{
		unlock();
	}
};

TRACED int wait_for_input()
{
	return pause() + 1;
}

TRACED int transaction()
{
	Guard guard;
	for (int i = 0; i < 20000; i++)
		compute();
	return wait_for_input();
}

TRACED void *worker(void *)
{
	Guard guard;
	pthread_mutex_lock(&gate);
	pthread_mutex_unlock(&gate);
	transaction();
	return nullptr;
}

TRACED int main()
{
	int cancelled = 0;
	for (int i = 0; i < 3; i++) {
		pthread_t thread;
		void *result;
		pthread_mutex_lock(&gate);
		if (pthread_create(&thread, nullptr, worker, nullptr))
			return 1;
		pthread_cancel(thread);
		pthread_mutex_unlock(&gate);
		pthread_join(thread, &result);
		cancelled += result == PTHREAD_CANCELED;
	}
	std::printf("cancelled %d computed %d unlocked %d\n", cancelled, computed, unlocked);
	return 0;
}
