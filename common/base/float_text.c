/* Steele and White's free-format method, in exact integer arithmetic. */
#include "common/base/float_text.h"

#include <stdlib.h>
#include <string.h>

typedef unsigned __int128 uint128;

static const struct float_format {
	uint8_t bytes;
	uint8_t exponent_bits;
	uint8_t fraction_bits;
} formats[] = { { 2, 5, 10 }, { 4, 8, 23 }, { 8, 11, 52 }, { 10, 15, 63 }, { 16, 15, 112 }, { 0 } };

/* mantissa * 2^exponent */
struct binary {
	uint128 mantissa;
	int exponent;
	bool closer_below; /* a power of two: the number below is half as far as the one above */
};

/* digits[0].digits[1]digits[2]... * 10^exponent */
struct decimal {
	char digits[40];
	int count;
	int exponent;
};

/* Big numbers are arrays of `n` limbs, the least significant first. */

static void big_set(uint64_t *big, size_t n, uint128 value, unsigned shift)
{
	uint128 low = (uint128)(uint64_t)value << shift % 64;
	uint128 high = value >> 64 << shift % 64 | low >> 64;

	memset(big, 0, n * sizeof(*big));
	big[shift / 64] = low;
	big[shift / 64 + 1] = high;
	big[shift / 64 + 2] = high >> 64;
}

static void big_scale(uint64_t *big, size_t n, int power_of_ten)
{
	while (power_of_ten > 0) {
		uint64_t factor = 1;
		uint128 carry = 0;

		for (int i = 0; i < 19 && power_of_ten > 0; i++, power_of_ten--)
			factor *= 10;
		for (size_t i = 0; i < n; i++) {
			carry += (uint128)big[i] * factor;
			big[i] = carry;
			carry >>= 64;
		}
	}
}

/* The sign of a + times * b - c. */
static int big_compare(const uint64_t *a, unsigned times, const uint64_t *b, const uint64_t *c,
		       size_t n)
{
	__int128 carry = 0;
	uint64_t any = 0;

	for (size_t i = 0; i < n; i++) {
		carry += (__int128)a[i] + (__int128)b[i] * times - c[i];
		any |= (uint64_t)carry;
		carry >>= 64;
	}
	return carry < 0 ? -1 : carry || any;
}

static void big_subtract(uint64_t *a, const uint64_t *b, size_t n)
{
	__int128 carry = 0;

	for (size_t i = 0; i < n; i++) {
		carry += (__int128)a[i] - b[i];
		a[i] = carry;
		carry >>= 64;
	}
}

static struct decimal shortest_digits(struct binary number)
{
	size_t n = abs(number.exponent) / 64 + 4;
	unsigned up = number.exponent > 0 ? number.exponent : 0;
	unsigned down = number.exponent < 0 ? -number.exponent : 0;
	/* What is left to print is rest / unit. An error of margin / unit still reads back. */
	uint64_t rest[n], unit[n], margin[n];
	unsigned margins_above = number.closer_below ? 2 : 1;
	int ties_read_back = number.mantissa % 2 == 0;
	int log2 = number.exponent;

	big_set(rest, n, number.mantissa, up + 2);
	big_set(unit, n, 1, down + 2);
	big_set(margin, n, 2 / margins_above, up);
	for (uint128 higher = number.mantissa >> 1; higher; higher >>= 1)
		log2++;

	/*
	 * The estimate of the exponent is never too high. It is raised until it is the first
	 * digit's.
	 */
	struct decimal out = { .exponent = log2 * 30103 / 100000 - 2 };

	big_scale(rest, n, -out.exponent - 1);
	big_scale(margin, n, -out.exponent - 1);
	big_scale(unit, n, out.exponent + 1);
	for (; big_compare(rest, 0, rest, unit, n) >= 0; out.exponent++)
		big_scale(unit, n, 1);

	for (bool may_stop = false, may_round_up = false; !may_stop && !may_round_up;) {
		int digit = 0;

		big_scale(rest, n, 1);
		big_scale(margin, n, 1);
		for (; big_compare(rest, 0, rest, unit, n) >= 0; digit++)
			big_subtract(rest, unit, n);
		may_stop = big_compare(rest, 0, rest, margin, n) < ties_read_back;
		may_round_up = big_compare(rest, margins_above, margin, unit, n) > -ties_read_back;
		if (may_round_up &&
		    (!may_stop || big_compare(rest, 1, rest, unit, n) + digit % 2 > 0))
			digit++;
		/* Only a first digit can round up to ten: a later one would have stopped sooner. */
		if (digit == 10) {
			digit = 1;
			out.exponent++;
		}
		out.digits[out.count++] = '0' + digit;
	}
	return out;
}

/* As %g does, but with plain digits up to 10^16. */
static void lay_out(const struct decimal *number, char *text)
{
	bool plain = number->exponent >= -4 && number->exponent < 16;
	int units = plain ? number->exponent : 0;

	for (int i = units < 0 ? units : 0; i < number->count || i <= units; i++) {
		if (i == units + 1)
			*text++ = '.';
		*text++ = i >= 0 && i < number->count ? number->digits[i] : '0';
	}
	if (!plain) {
		int size = abs(number->exponent);

		text = stpcpy(text, number->exponent < 0 ? "e-" : "e+");
		for (int place = 1000; place; place /= 10)
			if (size >= place || place <= 10)
				*text++ = '0' + size / place % 10;
	}
	*text = '\0';
}

bool float_text(uint128 bits, size_t bytes, char text[FLOAT_TEXT_BYTES])
{
	const struct float_format *format = formats;

	while (format->bytes && format->bytes != bytes)
		format++;
	if (!format->bytes)
		return false;

	uint128 one = (uint128)1 << format->fraction_bits;
	uint128 fraction = bits & (one - 1);
	int all_ones = (1 << format->exponent_bits) - 1;
	int biased = (int)(bits >> (bytes * 8 - 1 - format->exponent_bits)) & all_ones;

	if (bits >> (bytes * 8 - 1) & 1 && !(biased == all_ones && fraction))
		*text++ = '-';
	if (biased == all_ones) {
		memcpy(text, fraction ? "nan" : "inf", sizeof("nan"));
	} else if (!biased && !fraction) {
		memcpy(text, "0", sizeof("0"));
	} else {
		struct decimal number = shortest_digits((struct binary){
			.mantissa = biased ? one | fraction : fraction,
			.exponent = (biased ? biased : 1) - all_ones / 2 - format->fraction_bits,
			.closer_below = !fraction && biased > 1,
		});

		lay_out(&number, text);
	}
	return true;
}
