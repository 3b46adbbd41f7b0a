#include "helpers/sampler/sampler.h"

#include <pthread.h>
#include <sys/param.h>

#include "common/base/array.h"
#include "common/format/clock.h"
#include "helpers/sampler/timer_choice.h"
#include "runtime/sys/clock.h"

enum {
	/* In a virtual machine, more wake-ups slow the program down. */
	SHORTEST_INTERVAL_NS = 350000,
	LONGEST_INTERVAL_NS = 2000000, /* unless threads are many */
	INTERVALS_PER_AGE = 10000,     /* between those limits: the run so far, divided by this */
	INTERVAL_NS_PER_THREAD = 4000, /* about forty times what asking takes */
	TIMER_PERIOD_PERCENT = 140,    /* of the interval: an interrupt costs more than a sample */
	STACK_BYTES = 256 << 10,
};

struct sampled_thread {
	const struct buffers_channel *channel;
	struct timer_choice choice;
};

static struct sampler {
	pthread_mutex_t lock;
	pthread_cond_t has_work;
	const struct buffers *buffers; /* NULL until the thread runs */
	int segment;
	struct sampled_thread *threads;
	uint32_t count;
	uint64_t busy_since_ns;
	uint32_t interval_ns;
} sampler = { .lock = PTHREAD_MUTEX_INITIALIZER, .has_work = PTHREAD_COND_INITIALIZER };

static void make_request(struct timer_choice *choice, struct counter_block *block, uint64_t now_ns)
{
	timer_choice_update(choice, block->tid, sampler.segment,
			    sampler.interval_ns / 100 * TIMER_PERIOD_PERCENT);
	if (choice->timer)
		cpu_timer_hand_over(choice->timer, block, now_ns);
	else
		block->timer_period_ns = 0;
	block->interval_ns = sampler.interval_ns;
	__atomic_store_n(&block->asked_ticks, clock_ticks(), __ATOMIC_RELEASE);
}

/*
 * A thread that has not answered yet has passed no probe since, so the earlier request stays. Its
 * wait is measured, and needs no timer samples.
 */
static void ask(struct sampled_thread *thread, uint64_t now_ns)
{
	struct counter_block *block = buffers_counters_of(sampler.buffers, thread->channel);

	if (!block)
		return;
	if (!__atomic_load_n(&block->asked_ticks, __ATOMIC_ACQUIRE))
		make_request(&thread->choice, block, now_ns);
	else if (thread->choice.timer)
		cpu_timer_drop_samples(thread->choice.timer);
	__atomic_store_n(&block->limit, 0, __ATOMIC_RELEASE);
}

/* The time is random, so that samples do not fall in step with a periodic program. */
static void sleep_randomly(void)
{
	uint64_t by_age_ns = (monotonic_ns() - sampler.busy_since_ns) / INTERVALS_PER_AGE;

	sampler.interval_ns = MAX(MIN(MAX(by_age_ns, SHORTEST_INTERVAL_NS), LONGEST_INTERVAL_NS),
				  (uint64_t)sampler.count * INTERVAL_NS_PER_THREAD);

	uint64_t sleep_ns = sampler.interval_ns / 2 + random() % sampler.interval_ns;

	pthread_mutex_unlock(&sampler.lock);
	nanosleep(&(struct timespec){ sleep_ns / NS_PER_SECOND, sleep_ns % NS_PER_SECOND }, NULL);
	pthread_mutex_lock(&sampler.lock);
}

static bool has_work(void)
{
	return sampler.count &&
	       control_state(sampler.buffers->header->control) == BUFFERS_RECORDING;
}

/* A timer would slow a program that is paused. */
static void wait_for_work(void)
{
	for (uint32_t i = 0; i < sampler.count; i++) {
		cpu_timer_close(sampler.threads[i].choice.timer);
		sampler.threads[i].choice = (struct timer_choice){ 0 };
	}
	while (!has_work())
		pthread_cond_wait(&sampler.has_work, &sampler.lock);
	sampler.busy_since_ns = monotonic_ns();
}

static void *run(void *unused)
{
	pthread_mutex_lock(&sampler.lock);
	srandom(monotonic_ns());
	for (;;) {
		wait_for_work();
		for (sleep_randomly(); has_work(); sleep_randomly()) {
			uint64_t now_ns = monotonic_ns();

			for (uint32_t i = 0; i < sampler.count; i++)
				ask(&sampler.threads[i], now_ns);
		}
	}
	return unused;
}

static bool start(const struct buffers *buffers, int segment)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	sampler.segment = segment;
	sampler.buffers = pthread_create(&thread, &attributes, run, NULL) ? NULL : buffers;
	pthread_attr_destroy(&attributes);
	return sampler.buffers;
}

bool sampler_add(const struct buffers *buffers, int segment, const struct buffers_channel *channel)
{
	pthread_mutex_lock(&sampler.lock);

	bool is_added = (sampler.buffers || start(buffers, segment)) &&
			array_make_room(&sampler.threads, sampler.count, sizeof *sampler.threads);

	if (is_added)
		sampler.threads[sampler.count++] = (struct sampled_thread){ .channel = channel };
	pthread_cond_signal(&sampler.has_work);
	pthread_mutex_unlock(&sampler.lock);
	return is_added;
}

void sampler_remove(const struct buffers_channel *channel)
{
	pthread_mutex_lock(&sampler.lock);
	for (uint32_t i = sampler.count; i--;) {
		if (sampler.threads[i].channel == channel) {
			cpu_timer_close(sampler.threads[i].choice.timer);
			sampler.threads[i] = sampler.threads[--sampler.count];
		}
	}
	pthread_mutex_unlock(&sampler.lock);
}

void sampler_wake(void)
{
	pthread_mutex_lock(&sampler.lock);
	pthread_cond_signal(&sampler.has_work);
	pthread_mutex_unlock(&sampler.lock);
}
