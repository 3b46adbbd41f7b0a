#include "converters/tables/copy_set.h"

#include "common/base/array.h"
#include "common/format/source_hash.h"

struct set_entry {
	char *object; /* its key follows it */
	size_t size;
	size_t key_size;
};

static uint32_t hash_of(struct set_key key)
{
	return source_hash_of("", key.bytes, key.size);
}

/* The keys of one hash are numbered from 0. */
void *copy_set_find(const struct copy_set *set, struct set_key key)
{
	uint32_t hash = hash_of(key);

	for (uint32_t nth = 0, index; (index = index_map_find(&set->by_hash, hash, nth)); nth++) {
		const struct set_entry *entry = &set->entries[index - 1];

		if (entry->key_size == key.size &&
		    memcmp(entry->object + entry->size, key.bytes, key.size) == 0)
			return entry->object;
	}
	return NULL;
}

void *copy_set_add(struct copy_set *set, struct set_key key, const void *object, size_t size)
{
	uint32_t hash = hash_of(key), nth = 0;
	char *copy = malloc(size + key.size);

	while (index_map_find(&set->by_hash, hash, nth))
		nth++;
	if (!copy || !array_make_room(&set->entries, set->count, sizeof *set->entries) ||
	    !index_map_add(&set->by_hash, hash, nth, set->count + 1)) {
		free(copy);
		return NULL;
	}
	memcpy(mempcpy(copy, object, size), key.bytes, key.size);
	set->entries[set->count++] = (struct set_entry){ copy, size, key.size };
	return copy;
}

void copy_set_clear(struct copy_set *set)
{
	for (uint32_t i = 0; i < set->count; i++)
		free(set->entries[i].object);
	free(set->entries);
	free(set->by_hash.slots);
}
