/* For the command and the observer, which lose nothing by ending. The C API never comes here. */
#ifndef CTRACE_SUMMARY_ALLOCATE_H
#define CTRACE_SUMMARY_ALLOCATE_H

#include <stdint.h>
#include <stdio.h>

#include "common/base/array.h"

static inline void *must_have(void *memory)
{
	if (!memory) {
		fputs("ctrace: out of memory\n", stderr);
		exit(2);
	}
	return memory;
}

/* Appends a zeroed element to an array that array_make_room() grows, and returns it. */
static inline void *must_append(void *array, uint32_t *count, size_t element_size)
{
	char *elements;

	must_have(array_make_room(array, *count, element_size) ? array : NULL);
	memcpy(&elements, array, sizeof elements);
	return memset(elements + (*count)++ * element_size, 0, element_size);
}

#endif
