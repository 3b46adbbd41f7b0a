#include "converters/readers/shards/shards.h"

#include <glib.h>
#include <sched.h>

enum {
	/* More than one, so that a core has work while a long shard holds up those after it. */
	SHARDS_PER_CORE = 2,
	/* Bounds the memory and the descriptors. */
	MAX_SHARDS_AT_ONCE = 64
};

struct worker {
	struct shard *shard;
	GThread *thread; /* NULL if no thread could be created */
};

struct shards {
	struct run *run;
	struct trace *trace;
	struct consumer *consumer;
	uint32_t at_once;
	uint32_t started;
	uint32_t finished;
	struct worker workers[MAX_SHARDS_AT_ONCE];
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
	struct shard *shard = data;

	shard->read(shard);
	return NULL;
}

struct shards *shards_open(struct run *run, struct trace *trace, struct consumer *consumer)
{
	struct shards *shards = g_new(struct shards, 1);

	*shards = (struct shards){ run, trace, consumer, .at_once = shards_at_once() };
	return shards;
}

static void finish_oldest(struct shards *shards)
{
	const struct worker *worker = &shards->workers[shards->finished++ % MAX_SHARDS_AT_ONCE];
	struct shard *shard = worker->shard;

	if (worker->thread)
		g_thread_join(worker->thread);
	else
		work(shard);
	if (!run_merge(shards->trace, shard->run))
		g_error("out of memory");
	shards->consumer->merge(shards->consumer, shard->consumer, shard->run);
	if (shard->merged)
		shard->merged(shard);
	run_free(shard->run);
	g_free(shard);
}

void shards_add(struct shards *shards, struct shard *shard)
{
	shard->run = run_new_shard(shards->run, shards->trace);
	if (!shard->run)
		g_error("out of memory");
	shard->run->show_progress = shards->run->show_progress ? pass_progress_on : NULL;
	shard->trace = shard->run->traces[0];
	shard->consumer = shards->consumer->clone(shards->consumer);
	shards->workers[shards->started++ % MAX_SHARDS_AT_ONCE] =
		(struct worker){ shard, g_thread_try_new("reader", work, shard, NULL) };
	if (shards->started - shards->finished == shards->at_once)
		finish_oldest(shards);
}

void shards_close(struct shards *shards)
{
	while (shards->finished < shards->started)
		finish_oldest(shards);
	g_free(shards);
}
