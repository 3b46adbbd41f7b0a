#include <glib.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/base/float_text.h"
#include "tests/unit/support/unit.h"

typedef unsigned __int128 uint128;

static void expect(uint128 bits, size_t bytes, const char *expected)
{
	char text[FLOAT_TEXT_BYTES];

	CU_ASSERT_FATAL(float_text(bits, bytes, text));
	CU_ASSERT_STRING_EQUAL(text, expected);
}

static void expect_double(double number, const char *expected)
{
	uint64_t bits;

	memcpy(&bits, &number, sizeof(bits));
	expect(bits, sizeof(bits), expected);
}

static void layout_changes_at_the_limits(void)
{
	expect_double(0.0001, "0.0001");
	expect_double(0.00001, "1e-05");
	expect_double(-1234.5, "-1234.5");
	expect_double(1e15, "1000000000000000");
	expect_double(1.5e16, "1.5e+16");
}

static void hard_cases_are_shortest(void)
{
	expect_double(1e23, "1e+23");
	expect_double(0x1p-44, "5.684341886080802e-14");
	expect_double(0x1p-1074, "5e-324");
	expect_double(0x1.fffffffffffffp1023, "1.7976931348623157e+308");
	expect(0x3555, 2, "0.3333");
	expect(0x7bff, 2, "65500");
	expect(1, 16, "6e-4966");
}

static uint128 read_back(const char *text, size_t bytes)
{
	uint128 bits = 0;

	if (bytes == sizeof(float))
		memcpy(&bits, &(float){ strtof(text, NULL) }, bytes);
	else if (bytes == sizeof(double))
		memcpy(&bits, &(double){ strtod(text, NULL) }, bytes);
	else
		memcpy(&bits, &(long double){ strtold(text, NULL) }, bytes);
	return bits;
}

static int significant_digits(const char *text)
{
	int first = -1, last = 0, place = 0;

	for (; *text && *text != 'e'; place += g_ascii_isdigit(*text++)) {
		if (*text >= '1' && *text <= '9') {
			first = first < 0 ? place : first;
			last = place;
		}
	}
	return last - first + 1;
}

/* libc is the judge: the text reads back, and rounded to a digit fewer it does not. */
static void check_against_libc(uint128 bits, size_t bytes)
{
	char text[FLOAT_TEXT_BYTES], shorter[FLOAT_TEXT_BYTES];

	CU_ASSERT_FATAL(float_text(bits, bytes, text));
	if (strstr(text, "nan"))
		return;
	CU_ASSERT(read_back(text, bytes) == bits);
	if (significant_digits(text) < 2 || strstr(text, "inf"))
		return;
	snprintf(shorter, sizeof(shorter), "%.*Le", significant_digits(text) - 2,
		 strtold(text, NULL));
	CU_ASSERT(read_back(shorter, bytes) != bits);
}

static void random_numbers_read_back(void)
{
	GRand *random = g_rand_new_with_seed(1);
	size_t long_bytes = LDBL_MANT_DIG == 64 ? 10 : 16;

	for (int i = 0; i < 20000; i++) {
		uint128 bits = 0;

		for (int part = 0; part < 4; part++)
			bits = bits << 32 | g_rand_int(random);
		check_against_libc((uint32_t)bits, 4);
		check_against_libc((uint64_t)bits, 8);
		/* The x87 spells out the leading 1, which needs an exponent above 0. */
		if (i < 2000)
			check_against_libc(bits >> (128 - 8 * long_bytes) | (uint128)3 << 63,
					   long_bytes);
	}
	for (uint64_t exponent = 1; exponent < 2047; exponent++)
		for (int step = -1; step <= 1; step++)
			check_against_libc((exponent << 52) + step, 8);
	g_rand_free(random);
}

CU_TestInfo unit_tests[] = {
	UNIT_TEST(layout_changes_at_the_limits),
	UNIT_TEST(hard_cases_are_shortest),
	UNIT_TEST(random_numbers_read_back),
	CU_TEST_INFO_NULL,
};
