#include "converters/readers/ctf/shards.h"

#include <glib.h>
#include <sched.h>

enum {
	/* More than one, so that a core has work while a long part holds up those after it. */
	PARTS_PER_CORE = 2,
	/* Bounds the memory and the descriptors. */
	MOST_PARTS_AT_ONCE = 64
};

struct worker {
	struct part_reading part;
	GThread *thread; /* NULL if the system had none to give */
};

/* g_get_num_processors() overlooks taskset and containers' cpusets. */
static uint32_t parts_at_once(void)
{
	cpu_set_t cores;

	if (sched_getaffinity(0, sizeof cores, &cores) < 0)
		return MOST_PARTS_AT_ONCE;
	return CLAMP(PARTS_PER_CORE * CPU_COUNT(&cores), 1, MOST_PARTS_AT_ONCE);
}

static void pass_progress_on(struct run *part)
{
	static GMutex lock;

	g_mutex_lock(&lock);
	part->whole->bytes_read += part->bytes_read;
	part->bytes_read = 0;
	part->whole->show_progress(part->whole);
	g_mutex_unlock(&lock);
}

static void *work(void *data)
{
	const struct part_reading *part = data;

	part->read(part);
	return NULL;
}

static void start(struct worker *worker, const struct part_reading *whole, uint32_t number)
{
	struct part_reading *part = &worker->part;

	*part = *whole;
	part->number = number;
	part->run = run_split(whole->run, whole->trace);
	if (!part->run)
		g_error("out of memory");
	part->run->show_progress = whole->run->show_progress ? pass_progress_on : NULL;
	part->trace = part->run->traces[0];
	part->consumer = whole->consumer->clone(whole->consumer);
	worker->thread = g_thread_try_new("reader", work, part, NULL);
}

static void finish(struct worker *worker, const struct part_reading *whole)
{
	struct part_reading *part = &worker->part;

	if (worker->thread)
		g_thread_join(worker->thread);
	else
		work(part);
	if (!run_merge(whole->trace, part->run))
		g_error("out of memory");
	whole->consumer->merge(whole->consumer, part->consumer, part->run);
	run_free(part->run);
}

void parts_read(const struct part_reading *whole, uint32_t count)
{
	struct worker workers[MOST_PARTS_AT_ONCE];
	uint32_t at_once = parts_at_once();
	uint32_t finished = 0;

	for (uint32_t number = 0; number < count; number++) {
		start(&workers[number % MOST_PARTS_AT_ONCE], whole, number);
		if (number + 1 >= at_once)
			finish(&workers[finished++ % MOST_PARTS_AT_ONCE], whole);
	}
	while (finished < count)
		finish(&workers[finished++ % MOST_PARTS_AT_ONCE], whole);
}
