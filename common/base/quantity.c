#include "common/base/quantity.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "common/base/suggest.h"

struct unit {
	const char *name;
	uint64_t factor;
};

static const char digits[] = "0123456789";

/*
 * Reads "12" or "1.5", then one of the units, from the first `length` bytes. strtod() would bring
 * in the locale, signs, exponents and rounding.
 */
static bool read_amount(const char *text, size_t length, const struct unit *units, uint64_t *amount)
{
	const char *at = text;
	uint64_t number = 0;
	uint64_t divisor = 1;
	bool in_fraction = false;

	for (; strchr(digits, *at) && *at; at++) {
		if (__builtin_mul_overflow(number, 10, &number) ||
		    __builtin_add_overflow(number, *at - '0', &number) ||
		    (in_fraction && __builtin_mul_overflow(divisor, 10, &divisor)))
			return false;
		if (!in_fraction && at[1] == '.' && strspn(at + 2, digits)) {
			in_fraction = true;
			at++;
		}
	}

	size_t unit_length = length - (at - text);

	for (; at > text && units->name; units++) {
		unsigned __int128 product = (unsigned __int128)number * units->factor / divisor;

		if (strlen(units->name) == unit_length && !memcmp(units->name, at, unit_length)) {
			*amount = product;
			return product <= INT64_MAX && (units->factor || !number) &&
			       (product || !number);
		}
	}
	return false;
}

int parse_count(const char *text, uint64_t least, uint64_t most, uint64_t *count,
		struct error *error)
{
	static const struct unit units[] = { { "", 1 }, { NULL, 0 } };

	if (!text[strspn(text, digits)] && read_amount(text, strlen(text), units, count) &&
	    *count >= least && *count <= most)
		return 0;
	return error_set(error, 0, "'%s' is not a whole number from %" PRIu64 " to %" PRIu64, text,
			 least, most < INT64_MAX ? most : INT64_MAX);
}

int parse_size(const char *text, uint64_t *bytes, struct error *error)
{
	static const struct unit units[] = {
		{ "", 1 },        { "K", 1 << 10 }, { "k", 1 << 10 }, { "M", 1 << 20 },
		{ "m", 1 << 20 }, { "G", 1 << 30 }, { "g", 1 << 30 }, { NULL, 0 },
	};

	if (read_amount(text, strlen(text), units, bytes))
		return 0;
	return error_set(error, 0, "'%s' is not a size such as 4096, 64K, 100M or 1.5G", text);
}

static bool read_duration(const char *text, size_t length, uint64_t *duration_ns)
{
	static const struct unit units[] = {
		{ "", 0 },         { "ns", 1 },         { "us", 1000 }, { "\xc2\xb5s", 1000 },
		{ "ms", 1000000 }, { "s", 1000000000 }, { NULL, 0 },
	};

	return read_amount(text, length, units, duration_ns);
}

int parse_duration(const char *text, uint64_t *duration_ns, struct error *error)
{
	if (read_duration(text, strlen(text), duration_ns))
		return 0;
	return error_set(error, 0, "'%s' is not a duration such as 50ns, 20us, 1.5ms or 2s", text);
}

int parse_glob_and_duration(const char *text, size_t *glob_length, uint64_t *duration_ns,
			    struct error *error)
{
	const char *colon = strrchr(text, ':');

	if (!colon || colon == text || colon[-1] == ':')
		return error_set(error, 0, "'%s' is not GLOB:TIME, as in handle:10ms", text);
	*glob_length = colon - text;
	return parse_duration(colon + 1, duration_ns, error);
}

int parse_range(const char *text, uint64_t *begin_ns, uint64_t *end_ns, struct error *error)
{
	const char *tilde = strchr(text, '~');

	*begin_ns = 0;
	*end_ns = UINT64_MAX;
	if (!tilde || (tilde > text && !read_duration(text, tilde - text, begin_ns)) ||
	    (tilde[1] && !read_duration(tilde + 1, strlen(tilde + 1), end_ns)))
		return error_set(error, 0, "'%s' is not a range such as 10ms~1.5s", text);
	if (*end_ns <= *begin_ns)
		return error_set(error, 0, "the range '%s' does not end after it begins", text);
	return 0;
}

int parse_choice(const char *text, const char *const *words, struct error *error)
{
	struct suggestion suggestion = { .typed = text };
	char list[sizeof error->message / 2] = "";

	for (int i = 0; words[i]; i++) {
		size_t used = strlen(list);

		if (strcmp(text, words[i]) == 0)
			return i;
		suggestion_offer(&suggestion, words[i]);
		snprintf(list + used, sizeof list - used, "%s%s", i ? ", " : "", words[i]);
	}
	if (suggestion.best)
		return error_set(error, 0, "'%s' is not one of %s; did you mean '%s'?", text, list,
				 suggestion.best);
	return error_set(error, 0, "'%s' is not one of %s", text, list);
}
