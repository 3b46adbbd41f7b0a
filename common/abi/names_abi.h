/*
 * How a function with a long name stores its name, bare name and symbol. Part of the probe ABI.
 *
 * The names of templates spell out the same types again and again. So each text is cut into pieces,
 * which the linker merges with equal ones, and what the name has said before is repeated from
 * there.
 */
#ifndef CTRACE_NAMES_ABI_H
#define CTRACE_NAMES_ABI_H

#include "common/abi/probe_abi.h"

enum {
	CTRACE_NAMES = 3 /* the name, the bare name and the symbol */
};

/* Steps follow it, until all texts are whole. */
struct ctrace_packed_names {
	uint16_t lengths[CTRACE_NAMES];
} __attribute__((aligned(sizeof(ctrace_offset))));

/* A step is the offset of a piece, or else this. */
struct ctrace_repeat {
	ctrace_offset no_piece;
	uint16_t start, length; /* in the name */
};

/* With their zero bytes. */
static inline size_t ctrace_unpacked_bytes(const struct ctrace_packed_names *packed)
{
	size_t bytes = 0;

	for (int i = 0; i < CTRACE_NAMES; i++)
		bytes += packed->lengths[i] + 1;
	return bytes;
}

/* Writes the texts one after the other, each with its zero byte. Returns their end. */
static inline char *ctrace_unpack_names(const struct ctrace_packed_names *packed, char *to)
{
	const ctrace_offset *step = (const ctrace_offset *)(packed + 1);
	const char *name = to;

	for (int i = 0; i < CTRACE_NAMES; i++) {
		for (const char *end = to + packed->lengths[i]; to < end;) {
			const struct ctrace_repeat *repeat = (const struct ctrace_repeat *)step;
			const char *from = *step ? text_at(step) : name + repeat->start;
			size_t length = *step ? __builtin_strlen(from) : repeat->length;

			__builtin_memcpy(to, from, length);
			to += length;
			step = *step ? step + 1 : (const ctrace_offset *)(repeat + 1);
		}
		*to++ = 0;
	}
	return to;
}

/* Returns NULL if the function's names are plain strings. */
static inline const struct ctrace_packed_names *
ctrace_packed_names_of(const struct ctrace_function *function)
{
	return function->flags & CTRACE_FUNCTION_PACKED
		       ? (const struct ctrace_packed_names *)ctrace_reach(&function->packed_names)
		       : NULL;
}

#endif
