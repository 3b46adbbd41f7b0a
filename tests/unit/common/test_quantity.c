#include <string.h>

#include "common/base/quantity.h"
#include "tests/unit/support/unit.h"

#define REFUSED UINT64_MAX

static struct error error;

static uint64_t parsed(int (*parse)(const char *, uint64_t *, struct error *), const char *text)
{
	uint64_t value;

	return parse(text, &value, &error) == 0 ? value : REFUSED;
}

static void sizes(void)
{
	static const char *const bad[] = { "",   "K",     "-1",   "1T",         "1 K",
					   "1.", "1.2.3", "0x10", "9000000000G" };

	CU_ASSERT_EQUAL(parsed(parse_size, "4096"), 4096);
	CU_ASSERT_EQUAL(parsed(parse_size, "64k"), 65536);
	CU_ASSERT_EQUAL(parsed(parse_size, "1.5G"), 1610612736);
	for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
		CU_ASSERT_EQUAL(parsed(parse_size, bad[i]), REFUSED);
}

static void durations(void)
{
	static const char *const bad[] = { "5", "0.1ns", "1e3s", "1m", "99999999999999999999ns" };

	CU_ASSERT_EQUAL(parsed(parse_duration, "0"), 0);
	CU_ASSERT_EQUAL(parsed(parse_duration, "250us"), 250000);
	CU_ASSERT_EQUAL(parsed(parse_duration, "0.29ms"), 290000);
	CU_ASSERT_EQUAL(parsed(parse_duration, "86400.000000001s"), 86400000000001);
	for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
		CU_ASSERT_EQUAL(parsed(parse_duration, bad[i]), REFUSED);
}

static void ranges(void)
{
	uint64_t begin, end;

	CU_ASSERT(!parse_range("1ms~2s", &begin, &end, &error) && begin == 1000000 &&
		  end == 2000000000);
	CU_ASSERT(!parse_range("~5ns", &begin, &end, &error) && begin == 0 && end == 5);
	CU_ASSERT(!parse_range("5ns~", &begin, &end, &error) && begin == 5 && end == UINT64_MAX);
	CU_ASSERT(parse_range("1s-2s", &begin, &end, &error) < 0);
	CU_ASSERT(parse_range("2s~1s", &begin, &end, &error) < 0);
}

static void counts_and_choices(void)
{
	static const char *const words[] = { "text", "json", NULL };
	uint64_t count;

	CU_ASSERT(!parse_count("10", 1, 10, &count, &error) && count == 10);
	CU_ASSERT(parse_count("11", 1, 10, &count, &error) < 0);
	CU_ASSERT(parse_count("1.0", 1, 10, &count, &error) < 0);
	CU_ASSERT_EQUAL(parse_choice("json", words, &error), 1);
	CU_ASSERT_EQUAL(parse_choice("jsno", words, &error), -1);
	CU_ASSERT_STRING_EQUAL(error.message,
			       "'jsno' is not one of text, json; did you mean 'json'?");
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(sizes),  UNIT_TEST(durations), UNIT_TEST(ranges), UNIT_TEST(counts_and_choices),
	CU_TEST_INFO_NULL,
};
