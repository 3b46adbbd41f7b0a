/* How the plugin tells the runtime where a caption's values lie. Part of the probe ABI. */
#ifndef CTRACE_CAPTION_ABI_H
#define CTRACE_CAPTION_ABI_H

#include <stdint.h>

enum {
	CTRACE_MAX_CAPTION_VALUES = 16,
	CTRACE_MAX_CAPTION_WORDS = 24, /* an asm statement takes 30 operands */
	CTRACE_MAX_VALUE_HOPS = 8,
	CTRACE_MAX_STEP_DEPTH = 12,
	CTRACE_WORD_ON_STACK = 255,
};

enum ctrace_value_kind {
	CTRACE_VALUE_BYTES,          /* `size` bytes, at most 16 */
	CTRACE_VALUE_BITS,           /* a bit-field, widened to `size` bytes, at most 8 */
	CTRACE_VALUE_SIGNED_BITS,    /* the same, with a sign */
	CTRACE_VALUE_STRING,         /* characters up to a zero, or `size` of them if not 0 */
	CTRACE_VALUE_POINTER_LENGTH, /* the address of some characters, then their number */
	CTRACE_VALUE_LENGTH_POINTER, /* their number, then their address */

	/*
	 * Steps show nothing. They compute what the next value needs, on a stack of signed words.
	 * The first three find an object as a value does, and push its number or its address.
	 */
	CTRACE_STEP_NUMBER = 0x80, /* like a bit-field, of `bits` bits */
	CTRACE_STEP_SIGNED_NUMBER,
	CTRACE_STEP_ADDRESS,
	CTRACE_STEP_CONSTANT, /* pushes offsets[0] */
	/* These pop B and then A, and push the result. */
	CTRACE_STEP_ADD,
	CTRACE_STEP_SUBTRACT,
	CTRACE_STEP_MULTIPLY,
	CTRACE_STEP_DIVIDE,        /* B is above 0 */
	CTRACE_STEP_CLAMP,         /* A, but at most B and at least 0 */
	CTRACE_STEP_REQUIRE_BELOW, /* no result; the value is absent unless 0 <= A < B */
};

/*
 * With no hops, the value is in the probe's word number `word`, and in the next if it needs two.
 * Otherwise that word is a pointer. Each hop adds its offset to the pointer. That address holds the
 * next pointer or, after the last hop, the value.
 *
 * CTRACE_WORD_ON_STACK means the word that a step pops, or the words that steps leave to a value.
 */
struct ctrace_value {
	uint8_t kind;
	uint8_t word;
	uint8_t hops;
	uint8_t first_bit; /* of a bit-field, below 8 */
	uint16_t bits;
	uint16_t size;
	int32_t offsets[CTRACE_MAX_VALUE_HOPS];
};

static inline unsigned ctrace_value_stored_bytes(const struct ctrace_value *value)
{
	return value->bits ? (value->first_bit + value->bits + 7U) / 8 : value->size;
}

#endif
