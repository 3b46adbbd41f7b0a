/*
 * Where a body finds its arguments and leaves its result, for `record --args`. Part of the probe
 * ABI. Every probed function pays for this layout, so it is one string, which the linker merges
 * with equal ones:
 *
 *	the result's type; then for each parameter its name and its type
 *
 * A type is a byte below any character of a name. The result and the first parameter lie in the
 * first integer register, and each further value in ctrace_place_after() the one before. Where that
 * is not so, CTRACE_ARGUMENT_MOVED and a byte with the place come before the type.
 */
#ifndef CTRACE_ARGUMENT_ABI_H
#define CTRACE_ARGUMENT_ABI_H

#include "common/abi/caption_abi.h"

enum ctrace_argument_type {
	CTRACE_ARGUMENT_VOID = 1,
	CTRACE_ARGUMENT_OPAQUE, /* such as a structure by value */
	CTRACE_ARGUMENT_OPTIMISED_OUT,
	CTRACE_ARGUMENT_VARIADIC,
	CTRACE_ARGUMENT_MOVED,
	CTRACE_ARGUMENT_FIRST_VALUE, /* plus an index into ctrace_argument_shapes */
	CTRACE_ARGUMENT_TYPES = ' ',
};

static const struct ctrace_argument_shape {
	char placeholder[4]; /* see common/format/caption.h */
	uint8_t kind;        /* enum ctrace_value_kind */
	uint8_t size;
} ctrace_argument_shapes[] = {
	{ "b1", CTRACE_VALUE_BYTES, 1 },          { "i1", CTRACE_VALUE_BYTES, 1 },
	{ "i2", CTRACE_VALUE_BYTES, 2 },          { "i4", CTRACE_VALUE_BYTES, 4 },
	{ "i8", CTRACE_VALUE_BYTES, 8 },          { "i16", CTRACE_VALUE_BYTES, 16 },
	{ "u1", CTRACE_VALUE_BYTES, 1 },          { "u2", CTRACE_VALUE_BYTES, 2 },
	{ "u4", CTRACE_VALUE_BYTES, 4 },          { "u8", CTRACE_VALUE_BYTES, 8 },
	{ "u16", CTRACE_VALUE_BYTES, 16 },        { "f4", CTRACE_VALUE_BYTES, 4 },
	{ "f8", CTRACE_VALUE_BYTES, 8 },          { "f10", CTRACE_VALUE_BYTES, 10 },
	{ "p8", CTRACE_VALUE_BYTES, 8 },          { "q", CTRACE_VALUE_STRING, 0 },
	{ "q", CTRACE_VALUE_POINTER_LENGTH, 16 }, { "q", CTRACE_VALUE_LENGTH_POINTER, 16 },
};

enum {
	CTRACE_ARGUMENT_SHAPES = sizeof ctrace_argument_shapes / sizeof *ctrace_argument_shapes
};

/* A place is a word. A value of two words has the next place too. */
enum ctrace_argument_place {
	CTRACE_IN_INTEGERS = 1, /* %rdi, %rsi, %rdx, %rcx, %r8, %r9; for a result, %rax and %rdx */
	CTRACE_IN_VECTORS = CTRACE_IN_INTEGERS + 6, /* the low words of %xmm0 to %xmm7 */
	CTRACE_ON_STACK = CTRACE_IN_VECTORS + 8,    /* the words above the return address */
	CTRACE_BY_REFERENCE = 0x80,                 /* a flag: the word is the value's address */
};

/* `expected` is where the value at `place` would have lain, had it not been moved. */
static inline unsigned ctrace_place_after(unsigned place, unsigned expected)
{
	place &= ~CTRACE_BY_REFERENCE;
	return place >= CTRACE_IN_VECTORS && place < CTRACE_ON_STACK ? expected : place + 1;
}

#endif
