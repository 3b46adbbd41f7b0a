#include <glib.h>

#include "converters/model/histogram.h"
#include "tests/unit/support/unit.h"

static int compare(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

/* Sizes on both sides of where buckets take over, in two parts that are then merged. */
static void percentiles_are_within_one_percent(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (int round = 0; round < 300; round++) {
		size_t count = g_rand_int_range(random, 1, round % 2 ? 200 : 2000);
		size_t first_part = g_rand_int_range(random, 0, count + 1);
		g_autofree uint64_t *values = g_new(uint64_t, count);
		struct histogram parts[2] = { 0 };
		bool close = true;

		for (size_t i = 0; i < count; i++) {
			uint64_t bits = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);

			values[i] = bits >> g_rand_int_range(random, round % 60, 64);
			histogram_add(&parts[i >= first_part], values[i]);
		}
		histogram_merge(&parts[0], &parts[1]);
		qsort(values, count, sizeof *values, compare);
		for (unsigned percent = 1; percent <= 100; percent++) {
			uint64_t exact = values[(count * percent + 99) / 100 - 1];
			uint64_t got = histogram_percentile(&parts[0], percent);

			close &= MAX(got, exact) - MIN(got, exact) <= exact / 100;
		}
		CU_ASSERT(close && parts[0].count == count);
		CU_ASSERT(parts[0].min == values[0] && parts[0].max == values[count - 1]);
		histogram_clear(&parts[0]);
		histogram_clear(&parts[1]);
	}
}

CU_TestInfo unit_tests[] = { UNIT_TEST(percentiles_are_within_one_percent), CU_TEST_INFO_NULL };
