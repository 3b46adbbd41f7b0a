/*
 * The heap blocks of which a summary has seen only the allocation, or only the release. The release
 * comes first if another thread made it at the same tick.
 */
#ifndef CTRACE_OPEN_BLOCKS_H
#define CTRACE_OPEN_BLOCKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BLOCK_RELEASED UINT32_MAX

struct open_block {
	uint64_t serial;
	uint32_t path; /* that allocated it, or BLOCK_RELEASED */
	bool is_used;
};

/* A hash table, which is empty when zeroed. free() its slots. */
struct open_blocks {
	struct open_block *slots;
	size_t capacity;
	size_t count;
};

/*
 * If the block is there, removes it, gives its path in `other` and returns true. Otherwise adds it
 * with `path`.
 */
bool open_blocks_match(struct open_blocks *blocks, uint64_t serial, uint32_t path, uint32_t *other);

/*
 * Makes room for so many in all. Adding blocks in the order of a larger table is slow without it.
 */
void open_blocks_reserve(struct open_blocks *blocks, size_t count);

#endif
