/* Objects that are found by a key of bytes. They keep their addresses until the set is cleared. */
#ifndef CTRACE_COPY_SET_H
#define CTRACE_COPY_SET_H

#include "converters/tables/index_map.h"

struct set_key {
	const void *bytes;
	size_t size;
};

/* A key of numbers and addresses. It lasts to the end of the block. */
#define SET_KEY(...)                                                                               \
	((struct set_key){ (uint64_t[]){ __VA_ARGS__ }, sizeof((uint64_t[]){ __VA_ARGS__ }) })

/* Empty when zeroed. */
struct copy_set {
	struct index_map by_hash;
	struct set_entry *entries;
	uint32_t count;
};

/* Returns the object with this key, or NULL. */
void *copy_set_find(const struct copy_set *set, struct set_key key);

/*
 * The key must not be in the set yet. Returns the copy of the object, or NULL when out of memory.
 * With a size of 0, the copy of the key is the object.
 */
void *copy_set_add(struct copy_set *set, struct set_key key, const void *object, size_t size);

void copy_set_clear(struct copy_set *set);

#endif
