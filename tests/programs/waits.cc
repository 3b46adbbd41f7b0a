/* Makes one thread wait 20 ms for each kind of lock, while another is in hold() or wake(). */
#include <pthread.h>
#include <semaphore.h>
#include <threads.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <semaphore>
#include <shared_mutex>
#include <thread>

#define APART __attribute__((noipa))

using step = std::function<void()>;

enum {
	WAIT_US = 20000
};

static std::atomic<bool> is_waiting;

static void linger()
{
	while (!is_waiting)
		usleep(100);
	usleep(WAIT_US);
}

/* A wrapper and a guard such as many projects have. */
class Mutex
{
public:
	void Lock()
	{
		inner.lock();
	}
	void Unlock()
	{
		inner.unlock();
	}

private:
	std::mutex inner;
};

class MutexLock
{
public:
	explicit MutexLock(Mutex *given) : mutex(given)
	{
		mutex->Lock();
	}
	~MutexLock()
	{
		mutex->Unlock();
	}

private:
	Mutex *mutex;
};

struct Store {
	Mutex wrapped;
	std::shared_mutex index;
	std::condition_variable filled;
	std::mutex queue;
	std::recursive_mutex nested;
	std::counting_semaphore<9> tickets{ 0 };
	long items = 0;
};

static pthread_mutex_t posix_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t posix_condition = PTHREAD_COND_INITIALIZER;
static sem_t posix_semaphore;
static mtx_t c11_mutex;
static std::mutex stripes[4];
static struct {
	pthread_rwlock_t table;
	int size;
} server = { PTHREAD_RWLOCK_INITIALIZER, 0 };

/** @ProfileCaption("turn #number") */
APART static void hold(int number, Store *store, const step &then)
{
	if (number == 0) {
		pthread_mutex_lock(&posix_mutex);
		then();
		pthread_mutex_unlock(&posix_mutex);
	} else if (number == 1) {
		mtx_lock(&c11_mutex);
		then();
		mtx_unlock(&c11_mutex);
	} else if (number == 2) {
		pthread_rwlock_wrlock(&server.table);
		then();
		pthread_rwlock_unlock(&server.table);
	} else if (number == 3) {
		MutexLock guard(&store->wrapped);
		then();
	} else if (number == 4) {
		std::unique_lock guard(store->index);
		then();
	} else {
		std::lock_guard guard(stripes[number % 4]);
		then();
	}
}

APART static void take(int number, Store *store)
{
	is_waiting = true;
	if (number == 2) {
		pthread_rwlock_rdlock(&server.table);
		pthread_rwlock_unlock(&server.table);
	} else if (number == 4) {
		std::shared_lock guard(store->index);
	} else {
		hold(number, store, [] {});
	}
}

/** @ProfileCaption("turn #number") */
APART static void wake(int number, Store *store)
{
	linger();
	if (number == 0)
		pthread_cond_signal(&posix_condition);
	else if (number == 1)
		sem_post(&posix_semaphore);
	else if (number == 2)
		store->filled.notify_all();
	else
		store->tickets.release();
}

APART static void await(int number, Store *store)
{
	is_waiting = true;
	if (number == 0) {
		pthread_mutex_lock(&posix_mutex);
		pthread_cond_wait(&posix_condition, &posix_mutex);
		pthread_mutex_unlock(&posix_mutex);
	} else if (number == 1) {
		sem_wait(&posix_semaphore);
	} else if (number == 2) {
		std::unique_lock guard(store->queue);
		store->filled.wait(guard);
	} else {
		store->tickets.acquire();
	}
}

int main()
{
	auto store = std::make_unique<Store>();

	mtx_init(&c11_mutex, mtx_plain);
	sem_init(&posix_semaphore, 0, 0);
	for (int number = 0; number < 6; number++) {
		std::thread other;

		hold(number, store.get(), [&] {
			other = std::thread(take, number, store.get());
			linger();
		});
		other.join();
		is_waiting = false;
	}
	for (int number = 0; number < 4; number++) {
		std::thread other(await, number, store.get());

		wake(number, store.get());
		other.join();
		is_waiting = false;
	}
	for (int i = 0; i < 1000; i++)
		std::scoped_lock twice(store->nested, store->nested);
}
