#include "converters/summary/open_blocks.h"

#include "converters/summary/allocate.h"

enum {
	FIRST_CAPACITY = 64
};

static size_t home_of(const struct open_blocks *blocks, uint64_t serial)
{
	return (serial * 0x9e3779b97f4a7c15 >> 32) & (blocks->capacity - 1);
}

static struct open_block *slot_of(const struct open_blocks *blocks, uint64_t serial)
{
	size_t at = home_of(blocks, serial);

	while (blocks->slots[at].is_used && blocks->slots[at].serial != serial)
		at = (at + 1) & (blocks->capacity - 1);
	return &blocks->slots[at];
}

void open_blocks_reserve(struct open_blocks *blocks, size_t count)
{
	struct open_blocks old = *blocks;

	if (2 * count <= old.capacity)
		return;
	for (blocks->capacity = FIRST_CAPACITY; blocks->capacity < 2 * count;)
		blocks->capacity *= 2;
	blocks->slots = must_have(calloc(blocks->capacity, sizeof *blocks->slots));
	for (size_t i = 0; i < old.capacity; i++)
		if (old.slots[i].is_used)
			*slot_of(blocks, old.slots[i].serial) = old.slots[i];
	free(old.slots);
}

/* Moves each later block into the gap, if its search would otherwise stop there. */
static void remove_at(struct open_blocks *blocks, size_t gap)
{
	size_t mask = blocks->capacity - 1;

	for (size_t at = (gap + 1) & mask; blocks->slots[at].is_used; at = (at + 1) & mask) {
		if (((at - home_of(blocks, blocks->slots[at].serial)) & mask) < ((at - gap) & mask))
			continue;
		blocks->slots[gap] = blocks->slots[at];
		gap = at;
	}
	blocks->slots[gap].is_used = false;
	blocks->count--;
}

bool open_blocks_match(struct open_blocks *blocks, uint64_t serial, uint32_t path, uint32_t *other)
{
	open_blocks_reserve(blocks, blocks->count + 1);

	struct open_block *slot = slot_of(blocks, serial);

	if (!slot->is_used) {
		*slot = (struct open_block){ serial, path, true };
		blocks->count++;
		return false;
	}
	*other = slot->path;
	remove_at(blocks, slot - blocks->slots);
	return true;
}
