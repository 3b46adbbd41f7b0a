#include "common/base/units.h"

#include <endian.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

char *units_put_integer(char *at, uint64_t value)
{
	static const char pairs[] = "00010203040506070809101112131415161718192021222324"
				    "25262728293031323334353637383940414243444546474849"
				    "50515253545556575859606162636465666768697071727374"
				    "75767778798081828384858687888990919293949596979899";
	size_t digits = 1;

	for (uint64_t bound = 10; digits < 20 && value >= bound; bound *= 10)
		digits++;

	char *digit = at + digits;

	for (; value >= 10; value /= 100)
		memcpy(digit -= 2, pairs + value % 100 * 2, 2);
	if (digit > at)
		*at = (char)('0' + value);
	return at + digits;
}

/*
 * Returns the eight digits of a value below 10^8, one in each byte, the first digit in the lowest.
 * It splits the value into halves, quarters and digits, working on all the pieces at once.
 */
static uint64_t eight_digits(uint32_t value)
{
	uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
	uint64_t hundreds = fours * 10486 >> 20 & 0x7f0000007f; /* 10486 is 2^20 / 100 */
	uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
	uint64_t tens = twos * 103 >> 10 & 0xf000f000f000f; /* 103 is 2^10 / 10 */

	return tens | (twos - 10 * tens) << 8;
}

/* A timeline writes two numbers for each call, so the last eight digits avoid a loop. */
char *units_put_thousandths(char *at, uint64_t value)
{
	enum {
		EIGHT_DIGITS = 100000000
	};
	uint64_t digits = eight_digits(value % EIGHT_DIGITS);
	unsigned zeros = 0;

	if (value >= EIGHT_DIGITS)
		at = units_put_integer(at, value / EIGHT_DIGITS);
	else
		zeros = __builtin_ctzll(digits | 1ULL << 32) / 8;
	digits |= 0x3030303030303030;

	uint64_t whole = htole64(digits >> 8 * zeros);
	uint32_t fraction = htole32((digits >> 40) << 8 | '.');

	memcpy(at, &whole, sizeof whole);
	memcpy(at + 5 - zeros, &fraction, sizeof fraction);
	return at + 9 - zeros;
}

struct units units_decimal(double value, unsigned places)
{
	struct units units;
	unsigned long long scale = 1;

	for (unsigned i = 0; i < places; i++)
		scale *= 10;

	/* Rounds by casting, to avoid needing libm. A large double is an integer already. */
	double size = fabs(value);
	double whole = size < 0x1p53 ? (double)(uint64_t)size : size;
	double fraction =
		size < 0x1p53 ? (double)(uint64_t)((size - whole) * (double)scale + 0.5) : 0;

	if (fraction >= (double)scale) {
		whole++;
		fraction = 0;
	}
	/* "%.0f" has no decimal point for the locale to change. */
	snprintf(units.text, sizeof(units.text), places ? "%s%.0f.%0*.0f" : "%s%.0f",
		 value < 0 && whole + fraction > 0 ? "-" : "", whole, (int)places, fraction);
	return units;
}

/* Three significant digits, in the first unit that has room for them. */
static struct units scaled(uint64_t amount, double step, const char *const *unit)
{
	struct units units;
	double value = (double)amount;
	unsigned places = 0;

	for (; value >= 999.5 && unit[1]; unit++) {
		value /= step;
		places = value < 9.995 ? 2 : value < 99.95 ? 1 : 0;
	}

	uint64_t scale = places == 2 ? 100 : places == 1 ? 10 : 1;
	uint64_t digits = (uint64_t)(value * (double)scale + 0.5);
	char *at = units_put_integer(units.text, digits / scale);

	if (places) {
		char *point = at;

		/*
		 * A leading 1 preserves the fraction's leading zeros. The point then overwrites it.
		 */
		at = units_put_integer(point, scale + digits % scale);
		*point = '.';
	}
	stpcpy(at, *unit);
	return units;
}

struct units units_duration(uint64_t ns)
{
	static const char *const names[] = { " ns", " us", " ms", " s", NULL };

	return scaled(ns, 1000, names);
}

struct units units_bytes(uint64_t bytes)
{
	static const char *const names[] = { " B", " KiB", " MiB", " GiB", " TiB", NULL };

	return scaled(bytes, 1024, names);
}

struct units units_count(uint64_t count)
{
	struct units units;
	char digits[20];
	const char *end = units_put_integer(digits, count);
	char *at = units.text;

	for (const char *digit = digits; digit < end; digit++) {
		if (digit > digits && (end - digit) % 3 == 0)
			*at++ = ',';
		*at++ = *digit;
	}
	*at = '\0';
	return units;
}

struct units units_percent(double part, double whole)
{
	struct units units = units_decimal(whole != 0 ? 100 * part / whole : 0, 1);

	strncat(units.text, "%", sizeof(units.text) - strlen(units.text) - 1);
	return units;
}
