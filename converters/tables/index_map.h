/* A hash table from pairs of numbers to indices. tsearch() is too slow for a lookup per call. */
#ifndef CTRACE_INDEX_MAP_H
#define CTRACE_INDEX_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Empty when zeroed. Free `slots`. */
struct index_map {
	struct index_slot {
		uint32_t first;
		uint32_t second;
		uint32_t index; /* 0 in a free slot */
	} * slots;
	size_t count;
	size_t capacity; /* a power of two, or 0 */
};

/* Returns 0 if the pair is absent. */
uint32_t index_map_find(const struct index_map *map, uint32_t first, uint32_t second);

/* `index` is not 0. A pair that is present keeps its index. Returns false when out of memory. */
bool index_map_add(struct index_map *map, uint32_t first, uint32_t second, uint32_t index);

#endif
