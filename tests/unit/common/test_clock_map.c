#include "helpers/forwarder/clock_map.h"
#include "tests/unit/support/unit.h"

enum {
	ROUND_TICKS = 60000000, /* 20 ms */
	SLEW_BEGIN = 100,       /* in rounds */
	SLEW_END = 200,
};

static struct clock_map map;

static void start(void)
{
	map = (struct clock_map){ .ticks_per_second = 3000000000 };
}

/* Three ticks a nanosecond, but for a while NTP has the clock run 500 ppm fast. */
static int64_t slewed_ns(uint64_t ticks)
{
	const uint64_t begin = (uint64_t)SLEW_BEGIN * ROUND_TICKS;
	const uint64_t end = (uint64_t)SLEW_END * ROUND_TICKS;
	uint64_t slewed = ticks < begin ? 0 : (ticks < end ? ticks : end) - begin;

	return (int64_t)(ticks + slewed / 2000) / 3;
}

static void read_for(uint64_t rounds)
{
	start();
	for (uint64_t round = 1; round <= rounds; round++)
		clock_map_add(&map, (struct clock_point){ round * ROUND_TICKS,
							  slewed_ns(round * ROUND_TICKS) +
								  (int64_t)(round * round % 7) });
}

static void check_until(uint64_t rounds)
{
	int64_t worst_ns = 0;

	for (uint64_t ticks = ROUND_TICKS; ticks < rounds * ROUND_TICKS; ticks += ROUND_TICKS / 3) {
		int64_t error_ns = __builtin_labs(clock_map_ns(&map, ticks) - slewed_ns(ticks));

		worst_ns = error_ns > worst_ns ? error_ns : worst_ns;
	}
	CU_ASSERT(worst_ns <= 15);
}

static void one_point_has_the_measured_rate(void)
{
	start();
	clock_map_add(&map, (struct clock_point){ 9000, 100000 });
	CU_ASSERT_EQUAL(clock_map_ns(&map, 12000), 101000);
	CU_ASSERT_EQUAL(clock_map_ns(&map, 6000), 99000);
}

static void it_follows_a_slew(void)
{
	read_for(300);
	check_until(301);
}

static void it_remembers_a_slew_when_it_is_full(void)
{
	read_for(20ULL * CLOCK_MAP_POINTS);
	CU_ASSERT_EQUAL(map.count, CLOCK_MAP_POINTS);
	check_until(20ULL * CLOCK_MAP_POINTS);
}

static void two_close_readings_do_not_set_the_rate_beyond_them(void)
{
	start();
	clock_map_add(&map, (struct clock_point){ 0, 0 });
	clock_map_add(&map, (struct clock_point){ 30000000, 10000000 });
	clock_map_add(&map, (struct clock_point){ 30030000, 10010020 });
	CU_ASSERT(__builtin_labs(clock_map_ns(&map, 45000000) - 15000000) < 40);
}

static void readings_that_go_back_are_ignored(void)
{
	start();
	clock_map_add(&map, (struct clock_point){ 3000, 1000 });
	clock_map_add(&map, (struct clock_point){ 3000, 2000 });
	clock_map_add(&map, (struct clock_point){ 6000, 500 });
	CU_ASSERT_EQUAL(map.count, 1);
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(one_point_has_the_measured_rate),
	UNIT_TEST(it_follows_a_slew),
	UNIT_TEST(it_remembers_a_slew_when_it_is_full),
	UNIT_TEST(two_close_readings_do_not_set_the_rate_beyond_them),
	UNIT_TEST(readings_that_go_back_are_ignored),
	CU_TEST_INFO_NULL,
};
