/* Waits whose lock or holder is easily mistaken for another. */
#include <pthread.h>
#include <time.h>
#include <unistd.h>

#include <atomic>
#include <mutex>
#include <thread>

#define APART extern "C" __attribute__((noipa))

enum {
	WAIT_US = 30000
};

namespace net
{
static std::mutex mutex;
}

namespace disk
{
static std::mutex mutex;
}

struct Log {
	std::mutex mutex;
	long lines = 0;
};

struct Cache {
	std::mutex mutex;
	long entries = 0;
};

static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;
static pthread_mutex_t nested = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static std::atomic<bool> has_begun;

/* Returns once the new thread has been at `wait` for a while. */
template <typename Wait> static std::thread start(Wait wait)
{
	has_begun = false;

	std::thread thread([=] {
		has_begun = true;
		wait();
	});

	while (!has_begun)
		usleep(100);
	usleep(WAIT_US);
	return thread;
}

template <typename Wait> static void contend(std::mutex &mutex, Wait wait)
{
	mutex.lock();

	std::thread thread = start(wait);

	mutex.unlock();
	thread.join();
}

/* Its instances share their lines, and their objects one address. */
template <typename Owner> __attribute__((noipa)) static void contend_for_member()
{
	Owner object, *owner = &object;

	contend(object.mutex, [=] {
		std::unique_lock<std::mutex> guard(owner->mutex, std::defer_lock);

		guard.lock();
	});
}

APART void quick_reader()
{
	pthread_rwlock_rdlock(&table);
	pthread_rwlock_unlock(&table);
}

APART void long_reader()
{
	pthread_rwlock_rdlock(&table);

	std::thread writer = start([] { pthread_rwlock_wrlock(&table); });

	quick_reader();
	pthread_rwlock_unlock(&table);
	writer.join();
}

APART void inner()
{
	pthread_mutex_lock(&nested);
	pthread_mutex_unlock(&nested);
}

/** @ProfileCaption("gives #return") */
APART int outer()
{
	pthread_mutex_lock(&nested);

	std::thread other = start([] { pthread_mutex_lock(&nested); });

	inner();
	pthread_mutex_unlock(&nested);
	other.join();
	return 1;
}

static timespec in_us(long delay_us)
{
	timespec time;

	clock_gettime(CLOCK_REALTIME, &time);
	time.tv_nsec += delay_us * 1000;
	time.tv_sec += time.tv_nsec / 1000000000;
	time.tv_nsec %= 1000000000;
	return time;
}

APART void patient()
{
	pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	timespec until = in_us(10L * WAIT_US);

	pthread_mutex_lock(&mutex);
	pthread_cond_timedwait(&changed, &mutex, &until);
}

int main()
{
	contend(net::mutex, [] { std::lock_guard<std::mutex> guard(net::mutex); });
	contend(disk::mutex, [] { std::lock_guard<std::mutex> guard(disk::mutex); });
	contend_for_member<Log>();
	contend_for_member<Cache>();
	long_reader();
	outer();

	std::thread first = start(patient), second = start(patient);

	pthread_cond_signal(&changed);
	first.join();
	second.join();

	timespec until = in_us(WAIT_US);

	pthread_mutex_lock(&own);
	return !pthread_mutex_timedlock(&own, &until);
}
