#include "helpers/observer/sched_collector.h"

#include <search.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/format/clock.h"
#include "common/format/session_shm.h"
#include "helpers/observer/switch_rings.h"
#include "helpers/observer/switch_writer.h"
#include "runtime/sys/clock.h"

enum {
	DRAIN_MS = 10,
	RESTATE_NS = 50000000,
	PAIRING_TRIES = 8,
	HELD_CHANGES = 1024
};

struct moment {
	uint64_t ticks;
	uint64_t ns;
};

struct watched_thread {
	struct switch_chain chain;
	enum thread_state state;
	uint64_t last_ticks;
};

struct gatherer {
	struct switch_writer writer;
	void *threads; /* a tree, of those that live */
	struct moment before, now;
	uint64_t whole_since_ticks; /* no event has been missed from then on */
	uint64_t gap_ticks;
	uint64_t restated_ns;
	/* Changes of one thread, on their way to the writer. */
	uint64_t held[HELD_CHANGES];
	uint32_t held_count;
};

/* The tightest of several tries, since an interrupt may fall between the reads. */
static struct moment read_both_clocks(void)
{
	struct moment best = { 0 };
	uint64_t narrowest = UINT64_MAX;

	for (int i = 0; i < PAIRING_TRIES; i++) {
		uint64_t first = clock_checked_ticks(), ns = clock_host_ns(), last = clock_ticks();

		if (last - first < narrowest) {
			narrowest = last - first;
			best = (struct moment){ first + narrowest / 2, ns };
		}
	}
	return best;
}

/* The recording's rate is a rough one, and the kernel's clock is steered, so neither will do. */
static uint64_t ticks_at(const struct gatherer *gatherer, uint64_t ns)
{
	const struct moment *before = &gatherer->before, *now = &gatherer->now;

	if (ns <= before->ns || now->ns <= before->ns)
		return before->ticks;
	return before->ticks + (unsigned __int128)(ns - before->ns) * (now->ticks - before->ticks) /
				       (now->ns - before->ns);
}

static void flush(struct gatherer *gatherer, struct watched_thread *thread)
{
	switch_writer_append(&gatherer->writer, &thread->chain, gatherer->held,
			     gatherer->held_count);
	gatherer->held_count = 0;
}

static void hold_last_change(struct gatherer *gatherer, struct watched_thread *thread)
{
	gatherer->held[gatherer->held_count++] = switch_change(thread->last_ticks, thread->state);
	if (gatherer->held_count == HELD_CHANGES)
		flush(gatherer, thread);
}

static void change(struct gatherer *gatherer, struct watched_thread *thread,
		   enum thread_state state, uint64_t ticks)
{
	if (state == thread->state)
		return;
	thread->state = state;
	thread->last_ticks = MAX(thread->last_ticks, ticks);
	hold_last_change(gatherer, thread);
}

static int compare_threads(const void *left, const void *right)
{
	const struct switch_block *a = left, *b = right;

	if (a->pid != b->pid)
		return a->pid < b->pid ? -1 : 1;
	return (a->tid > b->tid) - (a->tid < b->tid);
}

static struct watched_thread *thread_of(struct gatherer *gatherer, const struct switch_event *event)
{
	struct watched_thread like = { .chain.block = { event->pid, event->tid },
				       .state = STATE_UNKNOWN };
	struct watched_thread **found = tfind(&like, &gatherer->threads, compare_threads);

	if (found)
		return *found;

	struct watched_thread *thread = malloc(sizeof *thread);

	if (!thread)
		exit(1);
	*thread = like;
	if (!tsearch(thread, &gatherer->threads, compare_threads))
		exit(1);
	return thread;
}

/* Takes the events of the first one's thread, and returns the next thread's. */
static const struct switch_event *take_thread(struct gatherer *gatherer,
					      const struct switch_event *event,
					      const struct switch_event *end)
{
	struct watched_thread *thread = thread_of(gatherer, event);
	const struct switch_block *block = &thread->chain.block;

	if (thread->state != STATE_UNKNOWN && gatherer->writer.is_forwarded)
		hold_last_change(gatherer, thread);
	if (thread->state == STATE_UNKNOWN && event->was_running)
		change(gatherer, thread, STATE_RUNNING, gatherer->whole_since_ticks);
	for (; event < end && event->pid == block->pid && event->tid == block->tid; event++)
		change(gatherer, thread, event->state, ticks_at(gatherer, event->time_ns));
	flush(gatherer, thread);
	if (event[-1].is_last) {
		tdelete(thread, &gatherer->threads, compare_threads);
		free(thread);
	}
	return event;
}

static void forget_state(const void *node, VISIT visit, void *context)
{
	struct gatherer *gatherer = context;
	struct watched_thread *thread = *(struct watched_thread *const *)node;

	if (visit == leaf || visit == postorder) {
		change(gatherer, thread, STATE_UNKNOWN, gatherer->gap_ticks);
		flush(gatherer, thread);
	}
}

static void restate_if_running(const void *node, VISIT visit, void *gatherer)
{
	struct watched_thread *thread = *(struct watched_thread *const *)node;

	if ((visit == leaf || visit == postorder) && thread->state == STATE_RUNNING) {
		hold_last_change(gatherer, thread);
		flush(gatherer, thread);
	}
}

static void gather(struct gatherer *gatherer, struct switch_rings *rings)
{
	gatherer->before = gatherer->now;
	gatherer->now = read_both_clocks();

	struct switch_batch batch = switch_rings_drain(rings, gatherer->now.ns);
	const struct switch_event *end = batch.events + batch.count;

	for (const struct switch_event *event = batch.events; event < end;)
		event = take_thread(gatherer, event, end);
	if (batch.gap_end_ns) {
		gatherer->gap_ticks = ticks_at(gatherer, batch.gap_begin_ns);
		twalk_r(gatherer->threads, forget_state, gatherer);
		gatherer->whole_since_ticks = ticks_at(gatherer, batch.gap_end_ns);
		gatherer->writer.header.overflows++;
	}
	if (gatherer->writer.is_forwarded &&
	    gatherer->now.ns - gatherer->restated_ns > RESTATE_NS) {
		twalk_r(gatherer->threads, restate_if_running, gatherer);
		gatherer->restated_ns = gatherer->now.ns;
	}
	switch_writer_commit(&gatherer->writer, gatherer->now.ticks);
}

/* Switches must be on the clock of the calls, and LTTng itself times those sent one by one. */
static struct switch_writer prepare_writer(const struct post *post,
					   const struct session_shm *ledger, uint64_t max_size)
{
	struct trace_clock clock = post->status->clock;

	if (ledger && ledger->mode == SESSION_SHM_RECORD_EVENTS)
		clock_calibrate_source(CLOCK_SOURCE_MONOTONIC, &clock);
	else
		clock_join(post->status);
	return (struct switch_writer){ .header.clock = clock,
				       .status = post->status,
				       .max_size = max_size,
				       .is_forwarded = ledger };
}

void gatherer_run(const struct post *post, int root_pid, uint64_t max_size)
{
	static struct gatherer gatherer;
	const struct session_shm *ledger =
		session_shm_map(SESSION_SHM_FROM_SPOOLED_RECORDING, false, false);
	struct error error;

	gatherer.writer = prepare_writer(post, ledger, max_size);
	gatherer.now = read_both_clocks();

	/* The forwarder looks for the files in turn. */
	uint32_t first_number = gatherer.writer.is_forwarded ? 0 : root_pid;
	struct switch_rings *rings = switch_rings_open(root_pid, &error);

	if (!rings || switch_writer_open(&gatherer.writer, first_number, &error) < 0) {
		post_answer(error.message);
		return;
	}
	gatherer.whole_since_ticks = clock_ticks();
	post_answer("");
	for (bool is_wanted = true; is_wanted;) {
		is_wanted = switch_rings_wait(rings, DRAIN_MS) && !post_is_deserted(post);
		gather(&gatherer, rings);
	}
	/* No call can follow, but those of a process that died unseen last until the forwarder
	 * ends. */
	if (ledger && ledger->mode != SESSION_SHM_RECORD_EVENTS)
		switch_writer_commit(&gatherer.writer,
				     clock_last_ticks(&gatherer.writer.header.clock));
	/* Whoever waits for these need not wait while the kernel takes the events down. */
	close(gatherer.writer.descriptor);
	close(post->meeting_place);
}
