#include "runtime/hooks/sampling.h"

#include "common/format/clock.h"
#include "runtime/calls/tail_calls.h"
#include "runtime/calls/trail.h"
#include "runtime/hooks/switching.h"
#include "runtime/repair/timer_samples.h"
#include "runtime/repair/trail_following.h"
#include "runtime/sys/clock.h"
#include "runtime/sys/libc_call.h"

enum {
	BRIEF_WAITS_PER_SECOND = 20000,
	FLUSHES_PER_SECOND = 10,
	EVENTS_PER_CALL = 2,
	/* A call of tens of microseconds is full of counted ones, which about double its time. */
	COUNTING_SLOWDOWN = 2,
	MAX_CALLS_JUDGED = 64, /* of the innermost, for each sample */
};

void sampling_allow(const char *test)
{
	counting_rule_set(process.clock.ticks_per_second, process.cost.total / 1000, test);
}

uint64_t sampling_asked_ticks(const struct recorder *recorder, uint64_t now)
{
	const struct counter_memory *memory = recorder ? recorder->counting.active : NULL;

	/* The request may be meant for a parent, or for a stretch that has ended. */
	if (!memory || recorder->image.begin_ticks != wipe_on_fork.image.begin_ticks ||
	    (process.buffers.header && recorder->control != process.buffers.header->control))
		return 0;

	uint64_t asked = __atomic_load_n(&memory->block->asked_ticks, __ATOMIC_ACQUIRE);

	return asked ? MIN(MAX(asked + clock_offset, recorder->counting.latest_ticks), now) : 0;
}

/* `ticks` is the time that the sample stands for. */
static void time_again_if_slow(struct transaction *tx, uint64_t ticks, uint64_t now)
{
	for (uint32_t depth = tx->depth; depth && tx->depth - depth < MAX_CALLS_JUDGED; depth--) {
		struct function_load *load = shadow_call(tx, depth)->site->load;

		if (load && load_note_sample(load, ticks, now) &&
		    load_has_turned_slow(load, counting_calls_of(tx->recorder, load)))
			counting_release(tx->recorder, load);
	}
}

static void write_timer_samples(struct transaction *tx, const struct counter_block *block)
{
	for (uint64_t i = 0; i < MIN(block->timer_sample_count, MAX_TIMER_SAMPLES); i++) {
		/* A copy, since other processes can write to the block. */
		struct timer_sample sample = block->timer_samples[i];
		struct timer_share share =
			timer_sample_share(&tx->recorder->sites, &sample, block->timer_period_ns);

		tx->recorder->counting.recent.timer_ns += share.counting_ns;
		if (share.time_ns && recorder_has_only_main_stream(tx->recorder))
			process.backends[0]->timer_sample(process.backends[0], tx, share.owner,
							  share.time_ns);
	}
}

static void take_sample(struct transaction *tx, uint32_t opened, uint64_t now)
{
	struct counter_block *block = tx->recorder->counting.active->block;
	struct trace_sample sample = { block->interval_ns, opened, block->timer_period_ns != 0 };
	uint64_t interval_ticks =
		sample.interval_ns / 1000 * counting_rule.ticks_per_second / (NS_PER_SECOND / 1000);

	counting_write(tx, RECORD_OF(RECORD_SAMPLE, sample));
	if (sample.has_timer)
		write_timer_samples(tx, block);
	time_again_if_slow(tx, interval_ticks + (now - MIN(tx->ticks, now)), now);
}

static void release_at_random(struct recorder *recorder)
{
	const struct counter_table *table = &recorder->counting.table;

	uint32_t counter = counting_random() % (4 * table->last_counter + 1);

	if (counter >= FIRST_COUNTER && counter <= table->last_counter &&
	    table->memory->arcs[counter].site->load)
		counting_release(recorder, table->memory->arcs[counter].site->load);
}

static void ask_provider(void *argument)
{
	struct recorder *recorder = argument;

	recorder->lttng.takes_counts = process.provider->takes_counts(recorder->image.pid);
}

/* The sessions' rules decide whether a thread may count, and their cost which functions. */
static void follow_sessions(struct recorder *recorder)
{
	if (!process.counting)
		return;
	libc_call(ask_provider, recorder);
	counting_rule_set_cost((uint64_t)EVENTS_PER_CALL * COUNTING_SLOWDOWN *
			       recorder->lttng.records.queue.event_ticks);
}

void sampling_catch_up(struct transaction *tx, const struct probe *probe, uint64_t asked,
		       uint64_t now)
{
	struct recorder *recorder = tx->recorder;
	struct counting *counting = &recorder->counting;

	if (!counting_rule.is_allowed)
		return;
	trail_take(tx, probe ? probe->place : PLACE_ON_SHADOW_STACK);

	if (asked && probe && probe->hook == CTRACE_HOOK_RETURNED)
		tail_calls_rest_probe(tx, probe);

	bool is_brief =
		asked && now - asked < counting_rule.ticks_per_second / BRIEF_WAITS_PER_SECOND;
	uint32_t opened = probe ? trail_follow(tx, probe, is_brief) : 0;

	if (asked && counting->active)
		take_sample(tx, opened, now);
	if (!tx->probe_ticks)
		tx->ticks = MAX(tx->ticks, now);
	if (counting_rule_add_calls(counting->unreported_calls) && !process.counting &&
	    settings_allow_counting(&process.settings)) {
		process_lock();
		switching_begin_counting();
		process_unlock();
	}
	counting->unreported_calls = 0;
	if (now - counting->flush_ticks > counting_rule.ticks_per_second / FLUSHES_PER_SECOND) {
		counting->flush_ticks = now;
		counting_flush(tx);
	}
	if (counting_rule.test == TEST_RANDOM)
		release_at_random(recorder);
	if (!process.writes_files)
		follow_sessions(recorder);
	counting_update(tx);
}
