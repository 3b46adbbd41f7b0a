/* Runs inside a probe: no libc, no vector registers, little stack. */
#include "runtime/store/caption_capture.h"

#include <stdbool.h>

#include "common/format/caption.h"
#include "runtime/sys/kernel.h"

typedef uint64_t unaligned_word __attribute__((aligned(1), may_alias));

enum {
	SMALLEST_PAGE = 4096,
	WINDOW_BYTES = 192,
	WINDOW_LOOK_BACK = 64,
	TEXT_HEADER_BYTES = 3,
};

/*
 * A checked read is a system call, so each also fetches the bytes around it. A structure's other
 * members and a short std::string's characters then need no further call.
 */
struct memory {
	bool unchecked;
	uintptr_t start;
	size_t size;
	uint8_t window[WINDOW_BYTES];
};

static size_t smaller(size_t a, size_t b)
{
	return a < b ? a : b;
}

static size_t left_in_page(uintptr_t address)
{
	return SMALLEST_PAGE - address % SMALLEST_PAGE;
}

/* Returns how many bytes from `address` on can be read at *bytes: 0 if it is not mapped. */
static size_t look_at(struct memory *memory, uintptr_t address, const volatile uint8_t **bytes)
{
	if (memory->unchecked) {
		*bytes = (const uint8_t *)address;
		return SIZE_MAX;
	}
	if (address - memory->start >= memory->size) {
		/* Stays within the page: the program may have reasons not to touch the next. */
		memory->start = address - smaller(address % SMALLEST_PAGE, WINDOW_LOOK_BACK);
		memory->size =
			kernel_read_memory(memory->window, memory->start,
					   smaller(left_in_page(memory->start), WINDOW_BYTES));
		if (address - memory->start >= memory->size)
			return 0;
	}
	*bytes = memory->window + (address - memory->start);
	return memory->size - (address - memory->start);
}

/*
 * Returns the number of bytes copied, or -1 if one was unreadable. Reading through a volatile
 * pointer keeps the compiler from calling memcpy.
 */
static long copy(struct memory *memory, uint8_t *to, uintptr_t from, size_t limit, bool until_zero)
{
	size_t done = 0;

	while (done < limit) {
		const volatile uint8_t *bytes = NULL;
		size_t count = smaller(look_at(memory, from + done, &bytes), limit - done);

		if (!count)
			return -1;
		for (size_t i = 0; i < count; i++, done++) {
			to[done] = bytes[i];
			if (until_zero && !to[done])
				return done;
		}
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
	long length = copy(memory, out + TEXT_HEADER_BYTES, address,
			   smaller(limit, CAPTION_MAX_STRING_BYTES + 1), until_zero);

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

/* Out of line, so that a caption of plain numbers pays for none of this. */
__attribute__((noinline)) static uint8_t *put_values(const struct ctrace_value *value,
						     const struct ctrace_value *end,
						     const uint64_t *words, uint8_t *out,
						     bool unchecked)
{
	struct memory memory;

	memory.unchecked = unchecked;
	memory.start = 0;
	memory.size = 0;
	for (; value < end; value++)
		out = put_value(&memory, out, value, words);
	return out;
}

size_t caption_capture(const struct ctrace_function *function, const uint64_t *words, uint8_t *out)
{
	const struct ctrace_value *value = ctrace_follow(&function->values);
	uint8_t *at = out;

	for (uint32_t left = function->value_count; left; left--, value++) {
		if (value->kind != CTRACE_VALUE_BYTES || value->hops ||
		    value->size > sizeof(*words))
			return put_values(value, value + left, words, at,
					  function->flags & CTRACE_FUNCTION_UNCHECKED_CAPTION) -
			       out;
		at = put_narrow_word(at, words[value->word], value->size);
	}
	return at - out;
}

size_t caption_capture_value(const struct ctrace_value *value, uint64_t word, uint8_t *out)
{
	return put_values(value, value + 1, &word, out, false) - out;
}

bool caption_locate(const struct ctrace_value *value, uint64_t *address)
{
	struct memory memory = { .unchecked = false };

	return follow_hops(&memory, value, address) == CAPTION_VALUE;
}
