#include "common/format/caption.h"

#include <stdbool.h>
#include <string.h>

#include "common/base/float_text.h"

#define ELLIPSIS "…"
#define ZERO_BYTE "␀"

typedef unsigned __int128 uint128;

struct caption_text {
	char *text;
	size_t length;
	size_t limit;
	bool overflowed;
};

struct placeholder {
	char type;
	size_t size;
	const char *names; /* an enumeration's, after the colon */
	const char *unit;  /* after the space */
	const char *end;   /* the closing brace */
};

static void put(struct caption_text *out, const void *bytes, size_t count)
{
	if (count > out->limit - out->length) {
		count = out->limit - out->length;
		out->overflowed = true;
	}
	memcpy(out->text + out->length, bytes, count);
	out->length += count;
}

static void put_string(struct caption_text *out, const char *string)
{
	put(out, string, strlen(string));
}

static const uint8_t *take(struct caption_values *in, size_t count)
{
	if (count > in->left)
		return NULL;
	in->at += count;
	in->left -= count;
	return in->at - count;
}

/* Returns the length without the last UTF-8 character, if that one is incomplete. */
static size_t whole_characters(const uint8_t *bytes, size_t length)
{
	for (size_t have = 1; have <= 3 && have <= length; have++) {
		uint8_t lead = bytes[length - have];
		size_t need = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : lead >= 0xc0 ? 2 : 1;

		if ((lead & 0xc0) != 0x80)
			return have < need ? length - have : length;
	}
	return length;
}

static bool is_text(const struct placeholder *place)
{
	return place->type == 's' || place->type == 'q';
}

static bool put_text(struct caption_text *out, const struct placeholder *place,
		     struct caption_values *in, bool cut)
{
	const char *quote = place->type == 'q' ? "\"" : "";
	const uint8_t *header = take(in, 2);
	size_t length = header ? header[0] | header[1] << 8 : 0;
	const uint8_t *bytes = header ? take(in, length) : NULL;

	if (!bytes)
		return false;
	if (cut)
		length = whole_characters(bytes, length);
	put_string(out, quote);
	for (const uint8_t *zero; (zero = memchr(bytes, 0, length)); bytes = zero + 1) {
		put(out, bytes, zero - bytes);
		put_string(out, ZERO_BYTE);
		length -= zero + 1 - bytes;
	}
	put(out, bytes, length);
	if (cut)
		put_string(out, ELLIPSIS);
	put_string(out, quote);
	return true;
}

/* Writes backwards from `end`, and returns the first digit. */
static char *digits_of(uint128 number, unsigned base, char *end)
{
	static const char digits[] = "0123456789abcdef";

	for (; number >> 64; number /= base)
		*--end = digits[number % base];

	uint64_t low = number;

	do
		*--end = digits[low % base];
	while (low /= base);
	return end;
}

static bool put_enumerator(struct caption_text *out, const struct placeholder *place,
			   const char *number, size_t length)
{
	for (const char *entry = place->names; entry && entry < place->end;) {
		size_t entry_length = strcspn(entry, ",}");

		if (entry_length > length && entry[length] == '=' &&
		    !memcmp(entry, number, length)) {
			put(out, entry + length + 1, entry_length - length - 1);
			return true;
		}
		entry += entry_length + 1;
	}
	return false;
}

static void put_integer(struct caption_text *out, const struct placeholder *place, uint128 bits,
			bool is_signed)
{
	char buffer[48];
	char *end = buffer + sizeof(buffer);
	uint128 sign = (uint128)1 << (place->size * 8 - 1);
	bool negative = is_signed && bits & sign;
	char *first = digits_of(negative ? sign * 2 - bits : bits, 10, end);

	if (negative)
		*--first = '-';
	if (!put_enumerator(out, place, first, end - first))
		put(out, first, end - first);
}

static bool put_scalar(struct caption_text *out, const struct placeholder *place,
		       struct caption_values *in, size_t stored)
{
	char buffer[FLOAT_TEXT_BYTES] = "";
	const uint8_t *payload = take(in, stored);
	uint128 bits = 0;

	if (!payload || !stored || stored > place->size || place->size > sizeof(bits))
		return false;
	for (size_t i = place->size; i--;)
		bits = bits << 8 | (i < stored ? payload[i] : payload[stored - 1] >> 7 ? 0xff : 0);

	switch (place->type) {
	case 'i':
	case 'e':
		put_integer(out, place, bits, true);
		break;
	case 'u':
	case 'E':
		put_integer(out, place, bits, false);
		break;
	case 'b':
		put_string(out, bits ? "true" : "false");
		break;
	case 'p':
	case 'x':
		put_string(out, bits || place->type == 'x' ? "0x" : "(null)");
		if (bits || place->type == 'x')
			put_string(out, digits_of(bits, 16, buffer + sizeof(buffer) - 1));
		break;
	case 'f':
		if (!float_text(bits, place->size, buffer))
			return false;
		put_string(out, buffer);
		break;
	default:
		return false;
	}
	if (place->unit)
		put(out, place->unit, place->end - place->unit);
	return true;
}

static bool put_value(struct caption_text *out, const struct placeholder *place,
		      struct caption_values *in)
{
	const uint8_t *status = take(in, 1);

	switch (status ? *status : -1) {
	case CAPTION_VALUE:
		return is_text(place) ? put_text(out, place, in, false)
				      : put_scalar(out, place, in, place->size);
	case CAPTION_NARROW + 1 ... CAPTION_NARROW + 8:
		return put_scalar(out, place, in, *status - CAPTION_NARROW);
	case CAPTION_CUT:
		return is_text(place) && put_text(out, place, in, true);
	case CAPTION_NULL:
		put_string(out, "(null)");
		return true;
	case CAPTION_ABSENT:
		put_string(out, "(none)");
		return true;
	case CAPTION_UNREADABLE:
		put_string(out, "(unreadable)");
		return true;
	default:
		return false;
	}
}

/* `at` follows the opening brace. */
static struct placeholder placeholder_at(const char *at)
{
	struct placeholder place = { .type = *at, .size = 8, .end = strchrnul(at, '}') };

	if (at++ == place.end)
		return place;
	if (*at >= '0' && *at <= '9')
		place.size = *at++ - '0';
	if (*at >= '0' && *at <= '9')
		place.size = place.size * 10 + *at++ - '0';
	if (*at == ':')
		place.names = at + 1;
	if (*at == ' ')
		place.unit = at + 1;
	return place;
}

static void mark_overflow(struct caption_text *out)
{
	size_t mark = out->limit >= strlen(ELLIPSIS) ? strlen(ELLIPSIS) : 0;

	out->length = whole_characters((const uint8_t *)out->text, out->limit - mark);
	put(out, ELLIPSIS, mark);
}

size_t caption_format(const char *pattern, const void *values, size_t size, char *text, size_t room)
{
	return caption_format_call(pattern, (struct caption_values){ values, size },
				   (struct caption_values){ 0 }, CAPTION_NO_RESULT, text, room);
}

size_t caption_format_call(const char *pattern, struct caption_values entry,
			   struct caption_values result, const char *no_result, char *text,
			   size_t room)
{
	struct caption_text out = { .text = text, .limit = room - 1 };
	bool has_returned = result.left;

	if (!room)
		return 0;
	while (*pattern && !out.overflowed) {
		if (pattern[0] != '#') {
			const char *end = strchrnul(pattern, '#');

			put(&out, pattern, end - pattern);
			pattern = end;
		} else if (pattern[1] != '{') {
			put_string(&out, "#");
			pattern += pattern[1] == '#' ? 2 : 1;
		} else {
			bool is_result = pattern[2] == '>';
			struct placeholder place = placeholder_at(pattern + 2 + is_result);
			struct caption_values *in = is_result ? &result : &entry;

			if (is_result && !has_returned) {
				put_string(&out, no_result);
			} else if (!put_value(&out, &place, in)) {
				/*
				 * Past a bad value, there is no telling where the next one starts.
				 */
				put_string(&out, "(missing)");
				in->left = 0;
			}
			pattern = *place.end ? place.end + 1 : place.end;
		}
	}
	if (out.overflowed)
		mark_overflow(&out);
	text[out.length] = '\0';
	return out.length;
}
