/* The role that records context switches, in the recording's own clock. */
#include <search.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/base/search_tree.h"
#include "common/format/clock.h"
#include "common/format/session_shm.h"
#include "helpers/observer/role_lock.h"
#include "helpers/observer/switch_rings.h"
#include "helpers/observer/switch_writer.h"
#include "runtime/sys/clock.h"

enum {
	DRAIN_MS = 10,
	REPEAT_STATE_NS = 50000000,
	CLOCK_PAIR_TRIES = 8,
	BUFFERED_CHANGES = 1024
};

struct clock_pair {
	uint64_t ticks;
	uint64_t ns;
};

struct scheduled_thread {
	struct switch_chain chain;
	enum thread_state state;
	uint64_t last_ticks;
};

struct sched_collector {
	struct switch_writer writer;
	void *threads; /* a tsearch() tree of the live threads */
	struct clock_pair before, now;
	uint64_t complete_since_ticks; /* no event has been missed from then on */
	uint64_t gap_ticks;
	uint64_t repeated_ns;
	/* State changes of one thread that have not been written yet. */
	uint64_t buffered[BUFFERED_CHANGES];
	uint32_t buffered_count;
};

/* Takes the fastest of several tries, since an interrupt may fall between the reads. */
static struct clock_pair read_both_clocks(void)
{
	struct clock_pair best = { 0 };
	uint64_t narrowest = UINT64_MAX;

	for (int i = 0; i < CLOCK_PAIR_TRIES; i++) {
		uint64_t first = clock_checked_ticks(), ns = clock_host_ns(), last = clock_ticks();

		if (last - first < narrowest) {
			narrowest = last - first;
			best = (struct clock_pair){ first + narrowest / 2, ns };
		}
	}
	return best;
}

/*
 * Interpolates between two clock pairs. A fixed rate would drift: the recording's is only
 * approximate, and NTP adjusts the kernel's clock.
 */
static uint64_t ticks_at(const struct sched_collector *collector, uint64_t ns)
{
	const struct clock_pair *before = &collector->before, *now = &collector->now;

	if (ns <= before->ns || now->ns <= before->ns)
		return before->ticks;
	return before->ticks + (unsigned __int128)(ns - before->ns) * (now->ticks - before->ticks) /
				       (now->ns - before->ns);
}

static void flush(struct sched_collector *collector, struct scheduled_thread *thread)
{
	switch_writer_append(&collector->writer, &thread->chain, collector->buffered,
			     collector->buffered_count);
	collector->buffered_count = 0;
}

static void buffer_last_change(struct sched_collector *collector, struct scheduled_thread *thread)
{
	collector->buffered[collector->buffered_count++] =
		switch_change(thread->last_ticks, thread->state);
	if (collector->buffered_count == BUFFERED_CHANGES)
		flush(collector, thread);
}

static void change(struct sched_collector *collector, struct scheduled_thread *thread,
		   enum thread_state state, uint64_t ticks)
{
	if (state == thread->state)
		return;
	thread->state = state;
	thread->last_ticks = MAX(thread->last_ticks, ticks);
	buffer_last_change(collector, thread);
}

static int compare_threads(const void *left, const void *right)
{
	const struct switch_block *a = left, *b = right;

	if (a->pid != b->pid)
		return a->pid < b->pid ? -1 : 1;
	return (a->tid > b->tid) - (a->tid < b->tid);
}

static struct scheduled_thread *thread_of(struct sched_collector *collector,
					  const struct switch_event *event)
{
	struct scheduled_thread key = { .chain.block = { event->pid, event->tid },
					.state = STATE_UNKNOWN };
	struct scheduled_thread *thread = find_copy(&key, &collector->threads, compare_threads);

	if (!thread && !(thread = add_copy(&key, sizeof key, &collector->threads, compare_threads)))
		exit(1);
	return thread;
}

/* Takes all events of the first event's thread. Returns the next thread's first event. */
static const struct switch_event *take_thread(struct sched_collector *collector,
					      const struct switch_event *event,
					      const struct switch_event *end)
{
	struct scheduled_thread *thread = thread_of(collector, event);
	const struct switch_block *block = &thread->chain.block;

	if (thread->state != STATE_UNKNOWN && switch_blocks_stand_alone(&collector->writer))
		buffer_last_change(collector, thread);
	if (thread->state == STATE_UNKNOWN && event->was_running)
		change(collector, thread, STATE_RUNNING, collector->complete_since_ticks);
	for (; event < end && event->pid == block->pid && event->tid == block->tid; event++)
		change(collector, thread, event->state, ticks_at(collector, event->time_ns));
	flush(collector, thread);
	if (event[-1].is_last) {
		tdelete(thread, &collector->threads, compare_threads);
		free(thread);
	}
	return event;
}

static void forget_state(const void *node, VISIT visit, void *context)
{
	struct sched_collector *collector = context;
	struct scheduled_thread *thread = *(struct scheduled_thread *const *)node;

	if (visit == leaf || visit == postorder) {
		change(collector, thread, STATE_UNKNOWN, collector->gap_ticks);
		flush(collector, thread);
	}
}

/* A summary needs the state of waiting threads too, once the blocks that told it are freed. */
static void repeat_state(const void *node, VISIT visit, void *context)
{
	struct sched_collector *collector = context;
	struct scheduled_thread *thread = *(struct scheduled_thread *const *)node;

	if ((visit == leaf || visit == postorder) &&
	    (thread->state == STATE_RUNNING || collector->writer.is_summed)) {
		buffer_last_change(collector, thread);
		flush(collector, thread);
	}
}

static void collect(struct sched_collector *collector, struct switch_rings *rings)
{
	collector->before = collector->now;
	collector->now = read_both_clocks();

	struct switch_batch batch = switch_rings_drain(rings, collector->now.ns);
	const struct switch_event *end = batch.events + batch.count;

	for (const struct switch_event *event = batch.events; event < end;)
		event = take_thread(collector, event, end);
	if (batch.gap_end_ns) {
		collector->gap_ticks = ticks_at(collector, batch.gap_begin_ns);
		twalk_r(collector->threads, forget_state, collector);
		collector->complete_since_ticks = ticks_at(collector, batch.gap_end_ns);
		collector->writer.header.overflows++;
	}
	if (switch_blocks_stand_alone(&collector->writer) &&
	    collector->now.ns - collector->repeated_ns >
		    (collector->writer.is_summed ? SUMMED_REPEAT_NS : REPEAT_STATE_NS)) {
		twalk_r(collector->threads, repeat_state, collector);
		collector->repeated_ns = collector->now.ns;
	}
	switch_writer_commit(&collector->writer, collector->now.ticks);
}

/* Switches must use the same clock as the calls. In an LTTng trace that is LTTng's. */
static struct switch_writer prepare_writer(const struct role_lock *lock,
					   const struct session_shm *shm, uint64_t max_size)
{
	struct trace_clock clock = lock->status->clock;

	if (shm)
		clock_calibrate_source(CLOCK_SOURCE_MONOTONIC, &clock);
	else
		clock_join(lock->status);
	return (struct switch_writer){ .header.clock = clock,
				       .status = lock->status,
				       .max_size = max_size,
				       .is_forwarded = shm };
}

void sched_collector_run(const struct role_lock *lock, int root_pid, uint64_t max_size,
			 bool is_summed)
{
	static struct sched_collector collector;
	const struct session_shm *shm =
		session_shm_map(SESSION_SHM_FROM_SPOOLED_RECORDING, false, false);
	struct error error;

	collector.writer = prepare_writer(lock, shm, max_size);
	collector.writer.is_summed = is_summed;
	collector.now = read_both_clocks();

	/* The forwarder looks for files numbered from 0. */
	uint32_t first_number = collector.writer.is_forwarded ? 0 : root_pid;
	struct switch_rings *rings = switch_rings_open(root_pid, &error);

	if (!rings || switch_writer_open(&collector.writer, first_number, &error) < 0) {
		report_startup(error.message);
		return;
	}
	collector.complete_since_ticks = clock_ticks();
	report_startup("");
	for (bool is_wanted = true; is_wanted;) {
		is_wanted = switch_rings_wait(rings, DRAIN_MS) && !role_lock_none_watched(lock);
		collect(&collector, rings);
	}
	/*
	 * No call can follow, so the file covers all later time. That matters to the open calls of
	 * a killed process, which last until the forwarder ends.
	 */
	if (shm && shm->mode != SESSION_SHM_RECORD_EVENTS)
		switch_writer_commit(&collector.writer,
				     clock_last_ticks(&collector.writer.header.clock));
	/* Releases the locks now, since the kernel is slow to close the perf events at exit. */
	close(collector.writer.fd);
	close(lock->fd);
}
