#include "runtime/sys/arena.h"

#include <sys/param.h>

#include "runtime/sys/kernel.h"

enum {
	CACHE_LINE_BYTES = 64,
	MIN_BLOCK_BYTES = 16 << 10,
	MAX_SPARE_BYTES = 1 << 20
};

void *arena_allocate(struct arena *arena, size_t bytes)
{
	bytes = roundup(bytes, CACHE_LINE_BYTES);
	if (bytes > arena->left) {
		size_t block = roundup(bytes + MIN(arena->total, MAX_SPARE_BYTES), MIN_BLOCK_BYTES);
		char *memory = kernel_allocate(block);

		if (!memory)
			return NULL;
		*arena = (struct arena){ memory, block, arena->total + block };
	}
	arena->next += bytes;
	arena->left -= bytes;
	return arena->next - bytes;
}
