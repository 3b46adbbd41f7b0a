#include "converters/tables/index_map.h"

#include <stdlib.h>

enum {
	INITIAL_SLOTS = 16
};

/* The pair's slot, or the free one where it belongs. */
static struct index_slot *slot_of(const struct index_map *map, uint32_t first, uint32_t second)
{
	uint64_t hash = ((uint64_t)first << 32 | second) * 0x9e3779b97f4a7c15;

	for (size_t at = hash >> (64 - __builtin_ctzll(map->capacity));; at++) {
		struct index_slot *slot = &map->slots[at & (map->capacity - 1)];

		if (!slot->index || (slot->first == first && slot->second == second))
			return slot;
	}
}

uint32_t index_map_find(const struct index_map *map, uint32_t first, uint32_t second)
{
	return map->count ? slot_of(map, first, second)->index : 0;
}

static bool grow(struct index_map *map)
{
	size_t capacity = map->capacity ? 2 * map->capacity : INITIAL_SLOTS;
	struct index_map larger = { calloc(capacity, sizeof *map->slots), map->count, capacity };

	if (!larger.slots)
		return false;
	for (size_t i = 0; i < map->capacity; i++)
		if (map->slots[i].index)
			*slot_of(&larger, map->slots[i].first, map->slots[i].second) =
				map->slots[i];
	free(map->slots);
	*map = larger;
	return true;
}

bool index_map_add(struct index_map *map, uint32_t first, uint32_t second, uint32_t index)
{
	if (2 * map->count >= map->capacity && !grow(map))
		return false;

	struct index_slot *slot = slot_of(map, first, second);

	if (!slot->index) {
		*slot = (struct index_slot){ first, second, index };
		map->count++;
	}
	return true;
}
