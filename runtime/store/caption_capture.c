/* Runs inside a probe: no libc, no vector registers, little stack. */
#include "runtime/store/caption_capture.h"

#include <stdbool.h>

#include "common/format/caption.h"

typedef uint64_t unaligned_word __attribute__((aligned(1), may_alias));
typedef uint32_t unaligned_u32 __attribute__((aligned(1), may_alias));
typedef uint16_t unaligned_u16 __attribute__((aligned(1), may_alias));

enum {
	SMALLEST_PAGE = 4096,
	TEXT_HEADER_BYTES = 3,
};

struct memory {
	const struct surroundings *surroundings; /* NULL if nothing is checked */
	bool is_quick; /* it gives up rather than ask the kernel, or write past `end` */
	const uint8_t *end;
	bool has_given_up;
	uintptr_t pages[2]; /* the last that were readable, plus 1 */
};

/* The plugin has checked that the steps stay within it. */
struct stack {
	uint64_t words[CTRACE_MAX_STEP_DEPTH];
	unsigned depth;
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

/* One load, so that an atomic is not torn. Returns false if there is none of this size. */
static inline __attribute__((always_inline)) bool copy_whole(uint8_t *to, uintptr_t from,
							     size_t size)
{
	if (size == sizeof(uint64_t))
		*(unaligned_word *)to = *(const volatile unaligned_word *)from;
	else if (size == sizeof(uint32_t))
		*(unaligned_u32 *)to = *(const volatile unaligned_u32 *)from;
	else if (size == sizeof(uint16_t))
		*(unaligned_u16 *)to = *(const volatile unaligned_u16 *)from;
	else
		return false;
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
		if (!until_zero && !done && limit <= page_end && copy_whole(to, from, limit))
			return limit;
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
	if (value->kind == CTRACE_VALUE_SIGNED_BITS || value->kind == CTRACE_STEP_SIGNED_NUMBER)
		return (int64_t)field >> spare;
	return field >> spare;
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

/* `raw` points to the value's own word. */
static uint8_t *put_value(struct memory *memory, uint8_t *out, const struct ctrace_value *value,
			  const uint64_t *raw)
{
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

static enum caption_status read_operand(struct memory *memory, const struct ctrace_value *step,
					const uint64_t *raw, uint64_t *result)
{
	uint64_t fetched[2] = { 0, 0 };
	uint64_t address = *raw;
	enum caption_status status = follow_hops(memory, step, &address);

	if (status != CAPTION_VALUE || step->kind == CTRACE_STEP_ADDRESS) {
		*result = address;
		return status;
	}
	if (step->hops &&
	    copy(memory, (uint8_t *)fetched, address, ctrace_value_stored_bytes(step), false) < 0)
		return CAPTION_UNREADABLE;
	*result = bit_field(step, step->hops ? fetched : raw);
	return CAPTION_VALUE;
}

static uint64_t calculate(enum ctrace_value_kind operation, int64_t a, int64_t b)
{
	switch (operation) {
	case CTRACE_STEP_ADD:
		return (uint64_t)a + b;
	case CTRACE_STEP_SUBTRACT:
		return (uint64_t)a - b;
	case CTRACE_STEP_MULTIPLY:
		return (uint64_t)a * b;
	case CTRACE_STEP_DIVIDE:
		return b > 0 ? a / b : 0;
	default:
		return a < 0 || b < 0 ? 0 : smaller(a, b);
	}
}

static uint64_t pop(struct stack *stack)
{
	return stack->words[--stack->depth];
}

static enum caption_status take_step(struct memory *memory, const struct ctrace_value *step,
				     const uint64_t *words, struct stack *stack)
{
	enum caption_status status = CAPTION_VALUE;
	uint64_t result = step->offsets[0];

	if (step->kind < CTRACE_STEP_CONSTANT && step->word == CTRACE_WORD_ON_STACK) {
		status = read_operand(memory, step, (uint64_t[2]){ pop(stack) }, &result);
	} else if (step->kind < CTRACE_STEP_CONSTANT) {
		status = read_operand(memory, step, words + step->word, &result);
	} else if (step->kind > CTRACE_STEP_CONSTANT) {
		int64_t b = pop(stack), a = pop(stack);

		if (step->kind == CTRACE_STEP_REQUIRE_BELOW)
			return a >= 0 && a < b ? CAPTION_VALUE : CAPTION_ABSENT;
		result = calculate(step->kind, a, b);
	}
	stack->words[stack->depth++] = result;
	return status;
}

static bool is_step(const struct ctrace_value *value)
{
	return value->kind >= CTRACE_STEP_NUMBER;
}

/* Takes the steps from `step` up to `value`. Not inlined, so that other captions need no stack. */
static __attribute__((noinline)) uint8_t *put_computed(struct memory *memory, uint8_t *out,
						       const struct ctrace_value *step,
						       const struct ctrace_value *value,
						       const uint64_t *words)
{
	struct stack stack = { 0 };

	for (; step < value; step++) {
		enum caption_status status = take_step(memory, step, words, &stack);

		if (status != CAPTION_VALUE)
			return put_status(out, status);
	}
	return put_value(memory, out, value,
			 value->word == CTRACE_WORD_ON_STACK ? stack.words : words + value->word);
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
		const struct ctrace_value *first = value;

		if (memory->is_quick && memory->end - at < MAX_SCALAR_BYTES)
			return 0;
		for (; is_step(value); value++)
			left--;
		if (value != first)
			at = put_computed(memory, at, first, value, words);
		else if (is_plain(value))
			at = put_narrow_word(at, words[value->word], value->size);
		else
			at = put_value(memory, at, value, words + value->word);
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

size_t caption_capture_value(const struct ctrace_value *value, const uint64_t *words,
			     const struct surroundings *surroundings, uint8_t *out)
{
	return put_value(&(struct memory){ .surroundings = surroundings }, out, value, words) - out;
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
