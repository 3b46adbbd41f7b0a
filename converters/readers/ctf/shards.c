#include "converters/readers/ctf/shards.h"

#include <glib.h>
#include <sched.h>

enum {
	/* More than one, so that a core has work while a long shard holds up those after it. */
	SHARDS_PER_CORE = 2,
	/* Bounds the memory and the descriptors. */
	MAX_SHARDS_AT_ONCE = 64
};

struct worker {
	struct shard_reading shard;
	GThread *thread; /* NULL if no thread could be created */
};

/* g_get_num_processors() overlooks taskset and containers' cpusets. */
static uint32_t shards_at_once(void)
{
	cpu_set_t cores;

	if (sched_getaffinity(0, sizeof cores, &cores) < 0)
		return MAX_SHARDS_AT_ONCE;
	return CLAMP(SHARDS_PER_CORE * CPU_COUNT(&cores), 1, MAX_SHARDS_AT_ONCE);
}

static void pass_progress_on(struct run *shard)
{
	static GMutex lock;

	g_mutex_lock(&lock);
	shard->whole->bytes_read += shard->bytes_read;
	shard->bytes_read = 0;
	shard->whole->show_progress(shard->whole);
	g_mutex_unlock(&lock);
}

static void *work(void *data)
{
	const struct shard_reading *shard = data;

	shard->read(shard);
	return NULL;
}

static void start(struct worker *worker, const struct shard_reading *whole, uint32_t number)
{
	struct shard_reading *shard = &worker->shard;

	*shard = *whole;
	shard->number = number;
	shard->run = run_new_shard(whole->run, whole->trace);
	if (!shard->run)
		g_error("out of memory");
	shard->run->show_progress = whole->run->show_progress ? pass_progress_on : NULL;
	shard->trace = shard->run->traces[0];
	shard->consumer = whole->consumer->clone(whole->consumer);
	worker->thread = g_thread_try_new("reader", work, shard, NULL);
}

static void finish(struct worker *worker, const struct shard_reading *whole)
{
	struct shard_reading *shard = &worker->shard;

	if (worker->thread)
		g_thread_join(worker->thread);
	else
		work(shard);
	if (!run_merge(whole->trace, shard->run))
		g_error("out of memory");
	whole->consumer->merge(whole->consumer, shard->consumer, shard->run);
	run_free(shard->run);
}

void shards_read(const struct shard_reading *whole, uint32_t count)
{
	struct worker workers[MAX_SHARDS_AT_ONCE];
	uint32_t at_once = shards_at_once();
	uint32_t finished = 0;

	for (uint32_t number = 0; number < count; number++) {
		start(&workers[number % MAX_SHARDS_AT_ONCE], whole, number);
		if (number + 1 >= at_once)
			finish(&workers[finished++ % MAX_SHARDS_AT_ONCE], whole);
	}
	while (finished < count)
		finish(&workers[finished++ % MAX_SHARDS_AT_ONCE], whole);
}
