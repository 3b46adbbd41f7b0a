/* Runs inside a probe: no libc, no vector registers, little stack. */
#include "runtime/store/caption_capture.h"

#include <stdbool.h>

#include "common/format/caption.h"

typedef uint64_t unaligned_word __attribute__((aligned(1), may_alias));

enum {
	SMALLEST_PAGE = 4096,
	TEXT_HEADER_BYTES = 3,
	MAX_SCALAR_BYTES = 1 + 2 * sizeof(uint64_t),
};

struct memory {
	const struct surroundings *surroundings; /* NULL if nothing is checked */
	bool is_quick; /* it gives up rather than ask the kernel, or write past `end` */
	const uint8_t *end;
	bool has_given_up;
	uintptr_t pages[2]; /* the last that were readable, plus 1 */
};

static const struct surroundings unknown;

static size_t smaller(size_t a, size_t b)
{
	return a < b ? a : b;
}

static bool can_read(struct memory *memory, uintptr_t address)
{
	uintptr_t page = address / SMALLEST_PAGE + 1;

	if (!memory->surroundings || page == memory->pages[0] || page == memory->pages[1])
		return true;
	if (!readable_is_known(memory->surroundings, address) &&
	    ((memory->has_given_up |= memory->is_quick) || !readable_ask_kernel(address)))
		return false;
	memory->pages[1] = memory->pages[0];
	memory->pages[0] = page;
	return true;
}

/*
 * Returns the number of bytes copied, or -1 if one was unreadable. Reading through a volatile
 * pointer keeps the compiler from calling memcpy.
 */
static inline __attribute__((always_inline)) long
copy(struct memory *memory, uint8_t *to, uintptr_t from, size_t limit, bool until_zero)
{
	const volatile uint8_t *bytes = (const uint8_t *)from;
	size_t done = 0;

	while (done < limit) {
		size_t page_end = done + SMALLEST_PAGE - (from + done) % SMALLEST_PAGE;

		if (!can_read(memory, from + done))
			return -1;
		/* In one piece, since a load of the whole word follows. */
		if (!until_zero && limit == sizeof(uint64_t) && !done && limit <= page_end) {
			*(unaligned_word *)to = *(const volatile unaligned_word *)from;
			return sizeof(uint64_t);
		}
		for (size_t end = smaller(page_end, limit); done < end; done++)
			if (!(to[done] = bytes[done]) && until_zero)
				return done;
	}
	return done;
}

static uint8_t *put_status(uint8_t *out, enum caption_status status)
{
	*out = status;
	return out + 1;
}

/* Copies one byte more than it keeps, to learn whether the text goes on. */
static uint8_t *put_text(struct memory *memory, uint8_t *out, uintptr_t address, size_t limit,
			 bool until_zero)
{
	size_t wanted = smaller(limit, CAPTION_MAX_STRING_BYTES + 1);
	size_t room =
		memory->is_quick ? smaller(wanted, memory->end - out - TEXT_HEADER_BYTES) : wanted;
	long length = copy(memory, out + TEXT_HEADER_BYTES, address, room, until_zero);

	memory->has_given_up |= room < wanted && length == (long)room;
	if (length < 0)
		return put_status(out, CAPTION_UNREADABLE);
	out[0] = length > CAPTION_MAX_STRING_BYTES ? CAPTION_CUT : CAPTION_VALUE;
	length = smaller(length, CAPTION_MAX_STRING_BYTES);
	out[1] = length;
	out[2] = length >> 8;
	return out + TEXT_HEADER_BYTES + length;
}

static uint8_t *put_span(struct memory *memory, uint8_t *out, uintptr_t address, size_t length)
{
	/* An empty std::string_view has a null pointer, and is still the empty text. */
	if (!address && length)
		return put_status(out, CAPTION_NULL);
	return put_text(memory, out, address, length, false);
}

/* Stores a whole word, for which the plugin leaves room. */
static uint8_t *put_word(uint8_t *out, uint64_t word, size_t size)
{
	out[0] = CAPTION_VALUE;
	*(unaligned_word *)(out + 1) = word;
	return out + 1 + size;
}

/* Most numbers are small, and finding their length costs less than writing all their bytes. */
static uint8_t *put_narrow_word(uint8_t *out, uint64_t word, size_t size)
{
	size_t needed = 1 + (word + 0x80 > UINT8_MAX) + 2 * (word + 0x8000 > UINT16_MAX) +
			4 * (word + 0x80000000 > UINT32_MAX);
	size_t stored = smaller(needed, size);
	uint8_t *end = put_word(out, word, stored);

	out[0] = CAPTION_NARROW + stored;
	return end;
}

static uint64_t bit_field(const struct ctrace_value *value, const uint64_t *raw)
{
	uint64_t field = raw[0] >> value->first_bit;
	unsigned spare = 64 - value->bits;

	if (value->first_bit > spare)
		field |= raw[1] << (64 - value->first_bit);
	field <<= spare;
	return value->kind == CTRACE_VALUE_SIGNED_BITS ? (uint64_t)((int64_t)field >> spare)
						       : field >> spare;
}

static enum caption_status follow_hops(struct memory *memory, const struct ctrace_value *value,
				       uint64_t *address)
{
	for (unsigned hop = 0; hop < value->hops; hop++) {
		if (hop && copy(memory, (uint8_t *)address, *address, sizeof(*address), false) < 0)
			return CAPTION_UNREADABLE;
		if (!*address)
			return CAPTION_NULL;
		*address += value->offsets[hop];
	}
	return CAPTION_VALUE;
}

static uint8_t *put_value(struct memory *memory, uint8_t *out, const struct ctrace_value *value,
			  const uint64_t *words)
{
	const uint64_t *raw = words + value->word;
	uint64_t fetched[2] = { 0, 0 };
	uint64_t address = *raw;
	enum caption_status status = follow_hops(memory, value, &address);

	if (status != CAPTION_VALUE)
		return put_status(out, status);
	if (value->kind == CTRACE_VALUE_STRING)
		return put_text(memory, out, address, value->size ? value->size : SIZE_MAX, true);
	if (value->hops) {
		if (copy(memory, (uint8_t *)fetched, address, ctrace_value_stored_bytes(value),
			 false) < 0)
			return put_status(out, CAPTION_UNREADABLE);
		raw = fetched;
	}

	if (value->kind == CTRACE_VALUE_POINTER_LENGTH)
		return put_span(memory, out, raw[0], raw[1]);
	if (value->kind == CTRACE_VALUE_LENGTH_POINTER)
		return put_span(memory, out, raw[1], raw[0]);
	if (value->bits)
		return put_word(out, bit_field(value, raw), value->size);
	if (value->size > sizeof(*raw))
		*(unaligned_word *)(out + 1 + sizeof(*raw)) = raw[1];
	return put_word(out, raw[0], value->size);
}

static bool is_plain(const struct ctrace_value *value)
{
	return value->kind == CTRACE_VALUE_BYTES && !value->hops && value->size <= sizeof(uint64_t);
}

static size_t put_values(struct memory *memory, const struct ctrace_function *function,
			 const uint64_t *words, uint8_t *out)
{
	const struct ctrace_value *value = ctrace_follow(&function->values);
	uint8_t *at = out;

	if (function->flags & CTRACE_FUNCTION_UNCHECKED_CAPTION)
		memory->surroundings = NULL;
	for (uint32_t left = function->value_count; left && !memory->has_given_up;
	     left--, value++) {
		if (memory->is_quick && memory->end - at < MAX_SCALAR_BYTES)
			return 0;
		at = is_plain(value) ? put_narrow_word(at, words[value->word], value->size)
				     : put_value(memory, at, value, words);
	}
	return memory->has_given_up ? 0 : at - out;
}

size_t caption_capture(const struct ctrace_function *function, const uint64_t *words,
		       const struct surroundings *surroundings, uint8_t *out)
{
	return put_values(&(struct memory){ .surroundings = surroundings }, function, words, out);
}

size_t caption_capture_quickly(const struct ctrace_function *function, const uint64_t *words,
			       const struct surroundings *surroundings, uint8_t *out, size_t room)
{
	return put_values(&(struct memory){ .surroundings = surroundings,
					    .is_quick = true,
					    .end = out + room },
			  function, words, out);
}

bool caption_is_plain(const struct ctrace_function *function)
{
	const struct ctrace_value *values = ctrace_follow(&function->values);

	for (uint32_t i = 0; i < function->value_count; i++)
		if (!is_plain(&values[i]))
			return false;
	return true;
}

size_t caption_capture_plain(const struct ctrace_function *function, const uint64_t *words,
			     uint8_t *out)
{
	const struct ctrace_value *value = ctrace_follow(&function->values);
	uint8_t *at = out;

	for (uint32_t left = function->value_count; left; left--, value++)
		at = put_narrow_word(at, words[value->word], value->size);
	return at - out;
}

size_t caption_capture_value(const struct ctrace_value *value, uint64_t word, uint8_t *out)
{
	return put_value(&(struct memory){ .surroundings = &unknown }, out, value, &word) - out;
}

bool caption_locate(const struct ctrace_value *value, uint64_t *address)
{
	return follow_hops(&(struct memory){ .surroundings = &unknown }, value, address) ==
	       CAPTION_VALUE;
}

bool caption_read(void *to, uintptr_t from, size_t bytes)
{
	return copy(&(struct memory){ .surroundings = &unknown }, to, from, bytes, false) >= 0;
}
