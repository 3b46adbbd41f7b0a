#include "runtime/hooks/probe_cost.h"

#include "common/format/clock.h"
#include "common/format/record.h"
#include "runtime/calls/counting.h"
#include "runtime/hooks/threads.h"
#include "runtime/session/packet.h"
#include "runtime/sys/clock.h"
#include "runtime/sys/kernel.h"

enum {
	ROUNDS = 9,
	CALLS = 128,
	PACKET_BYTES = 8 << 10,
	THOUSANDTHS = 1000,
	LATER_ROUNDS = 3,
	MOST_CROWDING_PERCENT = 40,
	COUNTERS_PER_PERCENT = 5,
	GUESS_SAMPLES = 8, /* against the timer, that allowance counts like so many samples */
	FADING_MEASUREMENTS = 16,
	MOST_COST_FACTOR = 8,
	BUSY_CALLS = 4096,             /* in one packet */
	ABOUT_A_MILLISECOND = 1 << 21, /* in ticks */
	/*
	 * A thread that counts comes to the masked path often, and has less cost to hide this in.
	 */
	COUNTING_PAUSE_MILLISECONDS = 16,
};

struct ctrace_hooks calibration_hooks;
struct ctrace_body calibration_body;
static struct ctrace_function calibration_function;
static struct cached_site calibration_site;
static uint64_t unprobed_ticks; /* of one round */

static __attribute__((noipa)) void unprobed(void)
{
	__asm__ volatile("");
}

/* Even a probe that is off has a cost, so the baseline needs a function without any. */
static uint64_t time_unprobed_calls(void)
{
	uint64_t start = clock_ticks();

	for (int i = 0; i < CALLS; i++)
		unprobed();
	return clock_ticks() - start;
}

static __attribute__((noipa)) uint64_t time_calls(void)
{
	uint64_t start = clock_ticks();

	for (int i = 0; i < CALLS; i++)
		calibration_call();
	return clock_ticks() - start;
}

/* Returns 0 if something other than short entries and exits was written. */
static uint64_t time_inside_calls(const struct trace_packet *packet)
{
	struct TRACE_PACKED call_records {
		uint16_t entry, site, exit;
	};
	const struct call_records *calls = (const struct call_records *)(packet + 1);
	uint64_t ticks = 0;

	if (packet->content_bits / 8 != sizeof *packet + CALLS * sizeof *calls)
		return 0;
	for (int i = 0; i < CALLS; i++)
		ticks += (uint16_t)(calls[i].exit - FORM_EXIT - (calls[i].entry - FORM_ENTRY)) >>
			 TRACE_FORM_BITS;
	return ticks;
}

static uint64_t median(uint64_t *values, int count)
{
	for (int i = 1; i < count; i++) {
		for (int at = i; at && values[at - 1] > values[at]; at--) {
			uint64_t lower = values[at];

			values[at] = values[at - 1];
			values[at - 1] = lower;
		}
	}
	return values[count / 2];
}

static struct trace_cost cost_of_round(uint64_t total_ticks, uint64_t inside_ticks)
{
	uint64_t added = total_ticks - MIN(unprobed_ticks, total_ticks);
	uint32_t total = MIN(added * THOUSANDTHS / CALLS, UINT32_MAX);

	return (struct trace_cost){ MIN(inside_ticks * THOUSANDTHS / CALLS, total), total };
}

static void rewind_packet(struct recorder *recorder)
{
	struct transaction tx;

	recorder->position = sizeof(struct trace_packet);
	transaction_begin_masked(&tx, recorder, 0);
	transaction_end_masked(&tx);
	recorder->streams[STREAM_MAIN].last_ticks = clock_ticks();
}

/* calibration_call()'s caller has no probes, so its site must accept a frame at any distance. */
static void make_sites_fast(struct sites *sites)
{
	for (size_t i = 0; i <= sites->mask; i++) {
		for (struct cached_site *site = sites->buckets[i]; site; site = site->next) {
			site->fast_distance = -(uintptr_t)__builtin_frame_address(0) - INT32_MAX;
			site->fast_slack = UINT32_MAX;
			if (site->fast_record)
				calibration_site = *site;
		}
	}
}

static uint64_t pauses_in(const struct trace_packet *packet)
{
	struct record_cursor cursor = { (const uint8_t *)(packet + 1),
					(const uint8_t *)packet + packet->content_bits / 8, 0 };
	struct record record;
	uint64_t ticks = 0;

	while (cursor.at < cursor.end && !record_read(&cursor, &record))
		if (record.type == RECORD_PAUSE || record.type == RECORD_SHORT_PAUSE)
			ticks += record.number;
	return ticks;
}

/* Returns what a round takes, without its pauses, if its entries take the slow path. */
static uint64_t time_slow_calls(struct recorder *recorder)
{
	uint64_t rounds[LATER_ROUNDS];
	uintptr_t stack_low = recorder->stack_low;

	/* The fast path takes callbacks only on the thread's own stack. */
	recorder->stack_low = UINTPTR_MAX;
	for (int i = 0; i < LATER_ROUNDS; i++) {
		rewind_packet(recorder);
		rounds[i] = time_calls();
		rounds[i] -= MIN(pauses_in(recorder->streams[STREAM_MAIN].packet), rounds[i]);
	}
	recorder->stack_low = stack_low;
	return median(rounds, LATER_ROUNDS);
}

static void measure_for_stream(struct recorder *recorder, hook_installer *install)
{
	uint64_t plain[ROUNDS], total[ROUNDS], inside[ROUNDS];

	for (int i = 0; i < ROUNDS; i++)
		plain[i] = time_unprobed_calls();
	install(&calibration_hooks);
	time_calls();

	uint64_t slow = process.has_fast_path ? time_slow_calls(recorder) : 0;

	make_sites_fast(&recorder->sites);
	for (int i = 0; i < ROUNDS; i++) {
		rewind_packet(recorder);
		total[i] = time_calls();
		inside[i] = time_inside_calls(recorder->streams[STREAM_MAIN].packet);
	}
	unprobed_ticks = median(plain, ROUNDS);
	process.cost = cost_of_round(median(total, ROUNDS), median(inside, ROUNDS));
	process.slow_entry_ticks = (slow - MIN(slow, median(total, ROUNDS))) / CALLS;
	if (!process.cost.inside)
		process.cost.inside = process.cost.total / 2;
}

/* Memory that stands in for the stream while the cost is measured. */
union scratch {
	struct trace_packet packet;
	char bytes[PACKET_BYTES];
};

static void lend(struct recorder *recorder, union scratch *scratch)
{
	scratch->packet = packet_empty(PACKET_BYTES);
	recorder->streams[STREAM_MAIN] =
		(struct stream){ .packet = &scratch->packet, .packet_bytes = PACKET_BYTES };
	recorder->position = sizeof scratch->packet;
}

/* The thread starts afresh at its first real probe. */
static void take_back(struct recorder *recorder)
{
	recorder->streams[STREAM_MAIN] = (struct stream){ 0 };
	recorder->tid = 0;
	recorder->position = 0;
	recorder->byte_limit = 0;
	recorder->missed_calls = false;
}

void probe_cost_measure(hook_installer *install)
{
	static const volatile int never;
	static const struct provider silent = { .wanted = { &never, &never, &never, &never } };
	const struct provider *provider = process.provider;
	struct settings settings = process.settings;
	struct recorder *recorder = threads_claim_recorder(0);
	union scratch *scratch = recorder ? kernel_allocate(sizeof *scratch) : NULL;

	if (!scratch)
		return;
	/*
	 * The hooks are the real ones, but LTTng must not see these calls, nor a filter hide them.
	 */
	process.provider = provider ? &silent : NULL;
	process.settings.inside.bytes = process.settings.not_inside.bytes = 0;
	calibration_body.function =
		(ctrace_offset)((char *)&calibration_function - (char *)&calibration_body.function);
	current_recorder = recorder;
	lend(recorder, scratch);
	measure_for_stream(recorder, install);
	take_back(recorder);
	kernel_free(scratch, sizeof *scratch);
	process.provider = provider;
	process.settings = settings;
}

/*
 * Times calls into a scratch packet, above the thread's open calls. If one misses the fast path,
 * handle_probe() ignores it, since it is on the side stack.
 */
static struct trace_cost measure_aside(struct recorder *recorder, struct cached_site *site)
{
	struct {
		struct trace_packet packet;
		uint64_t room[CALLS];
	} aside;
	struct stream stream = recorder->streams[STREAM_MAIN];
	uint64_t position = recorder->position;
	const struct open_call *top = &recorder->shadow_stack[position_depth(position)];
	uint64_t total[LATER_ROUNDS], inside[LATER_ROUNDS];
	bool is_whole = true;

	site->fast_record = FORM_ENTRY;
	site->fast_distance = top->frame - (uintptr_t)recorder;
	site->caller.body = top->site->callee.body;
	recorder->streams[STREAM_MAIN].packet = &aside.packet;
	recorder->byte_limit = sizeof aside - STREAM_SLACK_BYTES;
	for (int i = 0; i < LATER_ROUNDS; i++) {
		aside.packet = packet_empty(sizeof aside);
		recorder->position = (position & -POSITION_ONE_EPOCH) + sizeof aside.packet;
		recorder->streams[STREAM_MAIN].last_ticks = clock_ticks();
		total[i] = time_calls();
		inside[i] = time_inside_calls(&aside.packet);
		is_whole &= inside[i] > 0;
	}
	recorder->byte_limit = 0;
	recorder->position = position;
	recorder->streams[STREAM_MAIN] = stream;
	return is_whole ? cost_of_round(median(total, LATER_ROUNDS), median(inside, LATER_ROUNDS))
			: (struct trace_cost){ 0 };
}

static struct trace_cost measure_timing(struct recorder *recorder, struct cached_site *site)
{
	/* The hooks would write the program's latest instructions into the scratch packet. */
	if (!process.has_fast_path || process.modes & MODE_INSTRUCTIONS || !recorder->restartable ||
	    !position_depth(recorder->position))
		return (struct trace_cost){ 0 };

	struct trace_cost before = recorder->cost.total ? recorder->cost : process.cost;

	recorder->cost = measure_aside(recorder, site);
	/* Taking out too much loses a function's time, while too little only blurs it. */
	return recorder->cost.total < before.total ? recorder->cost : before;
}

/* In thousandths of a tick. */
static uint32_t added_by_counting(void)
{
	uint64_t plain[LATER_ROUNDS], counted[LATER_ROUNDS];

	for (int i = 0; i < LATER_ROUNDS; i++) {
		plain[i] = time_unprobed_calls();
		counted[i] = time_calls();
	}

	uint64_t with = median(counted, LATER_ROUNDS), without = median(plain, LATER_ROUNDS);

	return MIN((with - MIN(with, without)) * THOUSANDTHS / CALLS, UINT32_MAX);
}

/*
 * Many probes crowd the caches and predictors, as one in a loop does not: see docs/performance.md.
 */
static uint32_t with_crowding(const struct counter_table *table, uint32_t cost)
{
	return cost +
	       cost / 100 * MIN(table->last_counter / COUNTERS_PER_PERCENT, MOST_CROWDING_PERCENT);
}

/* The timer shows what the probes take where they stand. It has the more say, the more it saw. */
static uint32_t by_timer(struct counting *counting, uint32_t measured, uint32_t guess)
{
	struct recent_work *recent = &counting->recent;
	uint64_t period_ns = counting->active->block->timer_period_ns;
	uint64_t ticks_per_us = process.clock.ticks_per_second / (NS_PER_SECOND / THOUSANDTHS);
	uint64_t guessed = GUESS_SAMPLES * period_ns * ticks_per_us;

	if (!period_ns || !guess) {
		*recent = (struct recent_work){ 0 };
		return guess;
	}

	uint64_t cost =
		(recent->timer_ns * ticks_per_us + guessed) / (recent->units + guessed / guess + 1);

	recent->units -= recent->units / FADING_MEASUREMENTS;
	recent->timer_ns -= recent->timer_ns / FADING_MEASUREMENTS;
	return MIN(MAX(cost, measured * 3 / 4), (uint64_t)measured * MOST_COST_FACTOR);
}

/* Returns the cost of a unit of work, and sets how many a hook takes. */
static uint32_t measure_counting(struct recorder *recorder, struct cached_site *site)
{
	struct counter_table *table = &recorder->counting.table;
	uint64_t key = site->key.origin * CALIBRATION_KEY_FACTOR;
	uint64_t *slot = &table->memory->slots[key % CTRACE_SLOTS];

	site->is_countable = site->has_one_caller = true;
	site->fast_counter = CALIBRATION_COUNTER;

	uint32_t by_hook = added_by_counting(), unit = by_hook;

	if (table->has_slots) {
		uint64_t occupant = *slot;

		*slot = key ^ CALIBRATION_COUNTER;
		unit = added_by_counting();
		*slot = occupant;
	}
	site->is_countable = false;
	table->memory->block->counters[CALIBRATION_COUNTER] = 0;
	if (unit)
		recorder->counting.hook_work = MAX((by_hook + unit / 2) / unit, 1);
	return table->has_slots ? by_timer(&recorder->counting, unit, with_crowding(table, unit))
				: unit;
}

static void measure_while_counting(struct recorder *recorder, struct cached_site *site,
				   struct measured_costs *costs)
{
	struct counter_memory *memory = recorder->counting.active;
	struct ctrace_trail trail = memory->trail;

	memory->trail = (struct ctrace_trail){ .highest_frame = UINTPTR_MAX };
	memory->block->limit = MAX_COUNTERS;
	costs->counting = measure_counting(recorder, site);
	memory->trail.work = 0;
	costs->timing = measure_timing(recorder, site);
	/* The sampler has sent the probes another way. */
	if (!memory->block->limit)
		*costs = (struct measured_costs){ 0 };
	memory->block->limit = 0;
	memory->trail = trail;
}

static bool is_due(const struct recorder *recorder, uint64_t ticks)
{
	uint64_t milliseconds = (ticks - recorder->cost_ticks) / ABOUT_A_MILLISECOND;

	if (recorder->counting.active)
		return !recorder->counting.has_measured ||
		       milliseconds >= COUNTING_PAUSE_MILLISECONDS;
	return milliseconds && position_calls(recorder->position) >= BUSY_CALLS;
}

void probe_cost_measure_again(struct recorder *recorder, uint64_t ticks,
			      struct measured_costs *costs)
{
	if (!calibration_site.key.probe || !recorder_has_only_main_stream(recorder) ||
	    recorder->tls_sharers || !recorder_has_caught_up(recorder) || !is_due(recorder, ticks))
		return;
	recorder->cost_ticks = ticks;

	struct cached_site *site = sites_find(&recorder->sites, calibration_site.key);

	if (!site && !(site = sites_add(&recorder->sites, &calibration_site)))
		return;
	site->kind &= ~SITE_UNPROBED_CALLER;
	site->load = &recorder->counting.calibration_load;
	site->load->is_counted = true;
	if (recorder->counting.active)
		measure_while_counting(recorder, site, costs);
	else
		costs->timing = measure_timing(recorder, site);
}

void probe_cost_write(struct transaction *tx, const struct measured_costs *costs)
{
	struct counting *counting = &tx->recorder->counting;

	if (costs->timing.total)
		transaction_write(tx, RECORD_OF(RECORD_COST, costs->timing));
	if (!costs->counting || !counting->active)
		return;
	counting->has_measured = true;
	counting->unit_cost = costs->counting;
	counting_write(tx,
		       RECORD_OF(RECORD_COUNTING,
				 ((struct trace_counting){ .unit_cost = counting->unit_cost })));
}

void probe_cost_measure_masking(void)
{
	uint64_t unmasking[ROUNDS];

	for (int i = 0; i < ROUNDS; i++) {
		uint64_t mask = signals_mask();
		uint64_t last_masked = clock_ticks();

		signals_restore(mask);
		unmasking[i] = clock_ticks() - last_masked;
	}
	process.unmask_ticks = median(unmasking, ROUNDS);
}
