#include "runtime/lttng/sampler.h"

#include <stdlib.h>

#include "runtime/lttng/app.h"
#include "runtime/lttng/counts.h"
#include "runtime/lttng/delivery.h"
#include "runtime/lttng/fd_tracker.h"
#include "runtime/sys/kernel.h"

enum {
	/* A sample takes some events, so they are rarer than in files. */
	SHORTEST_INTERVAL_NS = 1000000,
	LONGEST_INTERVAL_NS = 2000000, /* unless threads are many */
	GROWTH_NS = 500,               /* with each round of samples */
	INTERVAL_NS_PER_THREAD = 4000,
};

static uint32_t own_pid, is_awake;

static void serve(struct sender *sender, uint32_t interval_ns, uint64_t now_ns)
{
	struct counter_block *block = sender->queue->counters;

	if (now_ns >= sender->counts_due_ns && !app.exiting_tid && counts_try_lock(sender)) {
		counts_send(sender, counts_stand_still(sender));
		counts_unlock(sender);
	}
	/* A thread that has not answered yet has passed no probe since, so that request stays. */
	if (!__atomic_load_n(&block->asked_ticks, __ATOMIC_ACQUIRE)) {
		block->interval_ns = interval_ns;
		__atomic_store_n(&block->asked_ticks, app.host.asking_ticks(), __ATOMIC_RELEASE);
	}
	__atomic_store_n(&block->limit, 0, __ATOMIC_RELEASE);
}

/* Returns the next interval. */
static uint32_t serve_all(uint32_t interval_ns)
{
	uint64_t now_ns = monotonic_ns(), threads = 0;

	for (struct sender *sender = senders_first(); sender; sender = sender->next) {
		if (sender->queue->counters) {
			serve(sender, interval_ns, now_ns);
			threads++;
		}
	}
	return MAX(MIN(interval_ns + GROWTH_NS, LONGEST_INTERVAL_NS),
		   threads * INTERVAL_NS_PER_THREAD);
}

/* They go to no session now, and must not go to the next one. */
static void drop_last_counts(void)
{
	kernel_sleep(SHORTEST_INTERVAL_NS); /* for the probes that are under way */
	if (!app.exiting_tid)
		counts_send_all(NULL, !events_are_enabled());
}

static void *run(void *unused)
{
	unsigned short seed[3] = { (unsigned short)monotonic_ns() };
	uint32_t interval_ns = SHORTEST_INTERVAL_NS;

	app_in_lttng_code = 1;
	app_prepare_thread();
	while (!app.exiting_tid) {
		while (!__atomic_load_n(&is_awake, __ATOMIC_ACQUIRE))
			kernel_wait(&is_awake, 0, UINT32_MAX * (uint64_t)NS_PER_SECOND);
		/* The time is random, so that samples do not fall in step with the program. */
		kernel_sleep(interval_ns / 2 + nrand48(seed) % interval_ns);
		fd_tracker_await_reconnect();

		bool has_session = events_are_enabled();

		/* Each thread gets a request, and wakes the sampler as it answers. */
		if (!has_session)
			__atomic_store_n(&is_awake, 0, __ATOMIC_SEQ_CST);
		interval_ns = serve_all(interval_ns);
		if (!has_session)
			drop_last_counts();
	}
	return unused;
}

void sampler_start(void)
{
	is_awake = 0;
	own_pid = app_start_thread(run, "ctrace-sampler") ? app.pid : 0;
}

bool sampler_wake(uint32_t pid)
{
	if (pid == own_pid && !__atomic_exchange_n(&is_awake, 1, __ATOMIC_SEQ_CST))
		kernel_wake_all(&is_awake);
	return pid == own_pid;
}
