#include <glib.h>
#include <math.h>

#include "converters/analysis/runs/spread.h"
#include "tests/unit/support/unit.h"

enum {
	RUNS = 5,
	TRIES = 4000
};

/* A run of a second, with jitter, and one time in twenty slowed down up to threefold. */
static struct spread noisy_runs(GRand *random, double seconds, double jitter)
{
	int64_t values[RUNS];

	for (int i = 0; i < RUNS; i++) {
		double factor = 1 - jitter * log(1 - g_rand_double(random));

		if (g_rand_int_range(random, 0, 20) == 0)
			factor *= g_rand_double_range(random, 1, 3);
		values[i] = (int64_t)(1e9 * seconds * factor);
	}
	return spread_of(values, RUNS);
}

static int alarms(double growth, double jitter)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(8);
	int count = 0;

	for (int i = 0; i < TRIES; i++) {
		struct spread before = noisy_runs(random, 1, jitter);
		struct spread after = noisy_runs(random, growth, jitter);

		count += spread_exceeds(&after, &before, 5);
	}
	return count;
}

static void noise_is_rarely_a_change_however_large(void)
{
	CU_ASSERT(alarms(1, 0.05) < TRIES / 100);
	CU_ASSERT(alarms(1, 0.5) < TRIES / 40);
}

static void a_doubling_is_caught(void)
{
	CU_ASSERT(alarms(2, 0.05) > TRIES - TRIES / 200);
}

static void two_disturbed_runs_hide_nothing(void)
{
	struct spread before = spread_of((int64_t[]){ 300, 100, 250, 102, 104 }, 5);
	struct spread after = spread_of((int64_t[]){ 200, 201, 202, 203, 204 }, 5);

	CU_ASSERT_EQUAL(before.median, 104);
	CU_ASSERT(spread_exceeds(&after, &before, 5));
}

static void exact_counts_meet_the_limit_exactly(void)
{
	struct spread before = spread_of((int64_t[]){ 100 }, 1);
	struct spread at_limit = spread_of((int64_t[]){ 105 }, 1);
	struct spread above = spread_of((int64_t[]){ 106 }, 1);
	struct spread none = spread_of((int64_t[]){ 0 }, 1);

	CU_ASSERT_FALSE(spread_exceeds(&at_limit, &before, 5));
	CU_ASSERT(spread_exceeds(&above, &before, 5));
	CU_ASSERT(spread_exceeds(&before, &none, 1000));
	CU_ASSERT_FALSE(spread_exceeds(&none, &none, 0));
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(noise_is_rarely_a_change_however_large),
	UNIT_TEST(a_doubling_is_caught),
	UNIT_TEST(two_disturbed_runs_hide_nothing),
	UNIT_TEST(exact_counts_meet_the_limit_exactly),
	CU_TEST_INFO_NULL,
};
