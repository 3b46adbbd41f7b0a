/* The heap's changes come back in order of time, however they were added. */
#include <glib.h>

#include "common/base/spill_buffer.h"
#include "converters/streams/heap_log.h"
#include "tests/unit/support/unit.h"

enum {
	THREADS = 7,
	LEAST_CHANGE_BYTES = 16 /* of those that make_change() makes */
};

/* The serial numbers the changes, and the other fields follow from it. */
static struct block_change make_change(uint64_t number, uint64_t time)
{
	uint64_t hash = (number + 1) * 0x9e3779b97f4a7c15;

	return (struct block_change){ time, number, hash >> 1 | 1ULL << 62, hash | 1U << 31,
				      hash >> 40 & 1 };
}

/* Threads take turns of up to `longest_turn` changes, and many changes share a time. */
static struct heap_log *fill(uint64_t count, int longest_turn)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(count);
	struct heap_log *log = heap_log_new();
	uint64_t times[THREADS] = { 0 };

	for (uint64_t number = 0; number < count;) {
		uint64_t *time = &times[g_rand_int_range(random, 0, THREADS)];

		for (int turn = g_rand_int_range(random, 0, longest_turn) + 1;
		     turn-- && number < count;) {
			struct block_change change = make_change(number++, *time);

			heap_log_add(log, &change);
			*time += (uint64_t)g_rand_int_range(random, 0, 2) << 40;
		}
	}
	return log;
}

static uint64_t count_in_order(struct heap_log *log)
{
	struct block_change before = { 0 }, change;
	uint64_t count = 0;

	for (heap_log_rewind(log); heap_log_next(log, &change); before = change) {
		struct block_change made = make_change(change.serial, change.time);

		count += change.bytes == made.bytes && change.owner == made.owner &&
			 change.is_free == made.is_free &&
			 (!count || change.time > before.time ||
			  (change.time == before.time && change.serial > before.serial));
	}
	return count;
}

static void check(uint64_t count, int longest_turn)
{
	struct heap_log *log = fill(count, longest_turn);

	CU_ASSERT_EQUAL(count_in_order(log), count);
	CU_ASSERT_EQUAL(count_in_order(log), count);
	CU_ASSERT_EQUAL(heap_log_failure(log), 0);
	heap_log_free(log);
}

static void order_is_by_time_and_then_as_added(void)
{
	check(0, 1);
	check(1, 1);
	check(1 << 16, 3);
	check(200000, 3);
}

static void a_long_log_spills(void)
{
	const uint64_t count = SPILL_BUFFER_BYTES / LEAST_CHANGE_BYTES + 1;

	check(count, 300000);
	g_setenv("TMPDIR", "/nonexistent", TRUE);

	struct heap_log *log = fill(count, 300000);

	CU_ASSERT(count_in_order(log) == 0 && heap_log_failure(log) == ENOENT);
	heap_log_free(log);
	g_unsetenv("TMPDIR");
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(order_is_by_time_and_then_as_added),
	UNIT_TEST(a_long_log_spills),
	CU_TEST_INFO_NULL,
};
