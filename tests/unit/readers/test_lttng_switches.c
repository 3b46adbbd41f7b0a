#include "converters/model/schedule.h"
#include "converters/readers/lttng/switches.h"
#include "tests/unit/support/unit.h"

enum {
	THREADS = 3,
	MESSAGES = 40,
	NS_PER_MESSAGE = 10,
	END_NS = MESSAGES * NS_PER_MESSAGE,
	SEEDS = 100
};

/* An observer and its forwarder, with a tick of 1 ns. */
struct sending {
	GRand *random;
	struct switch_header header;
	uint64_t last_change[THREADS];
	enum thread_state truth[THREADS][END_NS];
};

static void add_block(struct sending *sending, GByteArray *message, uint32_t tid)
{
	struct switch_changes written = { .block = { .tid = tid, .count = 1 },
					  .changes = { sending->last_change[tid] } };
	struct switch_block *block = &written.block;
	uint64_t *last = &sending->last_change[tid];
	uint64_t begin_ns = sending->header.until_ticks;

	for (uint64_t ns = begin_ns; ns < begin_ns + NS_PER_MESSAGE; ns++) {
		if (g_rand_int_range(sending->random, 0, NS_PER_MESSAGE) == 0) {
			*last = switch_change(ns, *last % STATE_COUNT == STATE_RUNNING
							  ? g_rand_int_range(sending->random,
									     STATE_BLOCKED,
									     STATE_UNKNOWN)
							  : STATE_RUNNING);
			written.changes[block->count++] = *last;
		}
		sending->truth[tid][ns] = *last % STATE_COUNT;
	}
	if (block->count == 1 && begin_ns)
		return;
	block->capacity = block->count;
	block->checksum = switch_block_checksum(block);
	for (uint32_t i = 0; i < block->count; i++)
		block->checksum = switch_checksum_add(block->checksum, written.changes[i]);
	g_byte_array_append(message, (const void *)&written,
			    sizeof *block + block->count * sizeof *written.changes);
}

static GByteArray *next_message(struct sending *sending)
{
	struct switch_header *header = &sending->header;
	GByteArray *message = g_byte_array_new();

	for (uint32_t tid = 0; tid < THREADS; tid++)
		add_block(sending, message, tid);
	header->file_bytes += message->len;
	header->until_ticks += NS_PER_MESSAGE;
	header->checksum = switch_header_checksum(header);
	return g_byte_array_prepend(message, (const void *)header, sizeof *header);
}

/* Returns how many nanoseconds are known. Each of them must be right. */
static uint64_t check_thread(struct schedules *schedules, const struct sending *sending,
			     uint32_t tid)
{
	struct schedule *schedule = schedule_open(
		schedules, &(struct thread){ .tid = tid, .process = &(struct process){ 0 } }, 0);
	uint64_t known_ns = 0;

	for (uint64_t ns = 0; ns < END_NS; ns++) {
		struct time_split split = schedule_advance(schedule, ns + 1, 1);
		const uint64_t parts[] = { [STATE_RUNNING] = split.running_ns,
					   [STATE_BLOCKED] = split.blocked_ns,
					   [STATE_PREEMPTED] = split.preempted_ns };
		uint64_t sum = split.running_ns + split.blocked_ns + split.preempted_ns;

		CU_ASSERT_EQUAL(parts[sending->truth[tid][ns]], sum);
		known_ns += sum;
	}
	schedule_close(schedule);
	return known_ns;
}

/* Each message arrives between so many times. Returns the share of the time that is known. */
static double deliver(uint32_t seed, int fewest, int most)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	struct sending sending = {
		.random = random,
		.header = { SWITCH_MAGIC, { 1000000000, 0 }, sizeof sending.header }
	};
	struct run *run = run_new();
	struct trace *trace = run_add_trace(run, "trace");
	struct lttng_switches *switches = lttng_switches_new(run, trace);
	uint64_t known_ns = 0;

	trace->has_origin = true;
	for (int i = 0; i < MESSAGES; i++) {
		g_autoptr(GByteArray) message = next_message(&sending);

		for (int times = g_rand_int_range(random, fewest, most + 1); times; times--)
			lttng_switches_take(switches, 1, 0, i == MESSAGES - 1, message);
	}
	CU_ASSERT_PTR_NULL(lttng_switches_schedules(switches, 2));
	for (uint32_t tid = 0; tid < THREADS; tid++)
		known_ns += check_thread(lttng_switches_schedules(switches, 1), &sending, tid);
	lttng_switches_free(switches);
	CU_ASSERT_EQUAL(run->warning_count, known_ns < THREADS * END_NS);
	run_free(run);
	return (double)known_ns / (THREADS * END_NS);
}

static void repeated_events_change_nothing(void)
{
	for (uint32_t seed = 0; seed < SEEDS; seed++)
		CU_ASSERT_EQUAL(deliver(seed, 1, 2), 1);
}

static void lost_events_leave_time_unknown_and_never_wrong(void)
{
	for (uint32_t seed = 0; seed < SEEDS; seed++) {
		double known = deliver(seed, 0, 2);

		CU_ASSERT(known > 0.3 && known < 1);
	}
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(repeated_events_change_nothing),
	UNIT_TEST(lost_events_leave_time_unknown_and_never_wrong),
	CU_TEST_INFO_NULL,
};
