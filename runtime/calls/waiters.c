#include "runtime/calls/waiters.h"

#include "runtime/sys/clock.h"

struct ctrace_waiters all_waiters[1 << CTRACE_WAITERS_BITS];

/* An idle thread may wait for hours on another lock with the same hash. */
bool waiters_may_exist(uintptr_t lock)
{
	const volatile struct ctrace_waiters *waiters = waiters_of(lock);
	uint32_t count = waiters->count, last = waiters->last_address;

	return count && (last == (uint32_t)lock || waiters->address_sum != count * last);
}

void waiters_join(struct recorder *recorder, uintptr_t lock, uintptr_t frame)
{
	struct ctrace_waiters *waiters = waiters_of(lock);

	waiters_leave(recorder);
	__atomic_store_n(&waiters->last_address, lock, __ATOMIC_RELAXED);
	__atomic_fetch_add(&waiters->address_sum, lock, __ATOMIC_RELAXED);
	if (!__atomic_fetch_add(&waiters->count, 1, __ATOMIC_RELAXED))
		waiters->turn_ticks = clock_ticks();
	recorder->wait.lock = lock;
	recorder->wait.frame = frame;
}

KEEPS_REGISTERS void waiters_leave(struct recorder *recorder)
{
	uintptr_t lock = __atomic_exchange_n(&recorder->wait.lock, 0, __ATOMIC_RELAXED);

	recorder->wait.frame = 0;
	if (lock) {
		__atomic_fetch_sub(&waiters_of(lock)->address_sum, lock, __ATOMIC_RELAXED);
		__atomic_fetch_sub(&waiters_of(lock)->count, 1, __ATOMIC_RELAXED);
	}
}
