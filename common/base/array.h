/* Growing an array with libc alone. */
#ifndef CTRACE_ARRAY_H
#define CTRACE_ARRAY_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/*
 * Makes room for one more element after the first `count`. `array` is the address of the pointer to
 * the elements. No capacity is stored: the array doubles whenever the count reaches a power of two.
 */
static inline bool array_make_room(void *array, size_t count, size_t element_size)
{
	void *elements;

	if (count & (count - 1))
		return true;
	memcpy(&elements, array, sizeof elements);
	elements = reallocarray(elements, count ? 2 * count : 1, element_size);
	if (elements)
		memcpy(array, &elements, sizeof elements);
	return elements != NULL;
}

#endif
