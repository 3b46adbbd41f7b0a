/*
 * The layout of DIR/RECORDING/.switches-N, in which one observer says when each thread of one tree
 * of processes ran. A header is followed by blocks. Each block is one thread's, and is filled in
 * place, so that a reader can follow a thread without reading the others.
 */
#ifndef CTRACE_SWITCH_FORMAT_H
#define CTRACE_SWITCH_FORMAT_H

#include "common/format/trace_format.h"

#define SWITCH_FILE_PREFIX ".switches-"
#define SWITCH_MAGIC 0x6863746977737463ULL /* "ctswitch" */

/* The observer holds an exclusive flock() while it lives. */
struct switch_header {
	uint64_t magic;
	struct trace_clock clock;
	uint64_t file_bytes;  /* where the next block will begin */
	uint64_t until_ticks; /* the file has every switch up to this time */
	uint32_t overflows;   /* how often the kernel dropped records */
	uint32_t losses;      /* enum trace_loss: why the observer stopped early */
	uint64_t checksum;
};

enum thread_state {
	STATE_RUNNING,
	STATE_BLOCKED, /* also once it has ended */
	STATE_PREEMPTED,
	STATE_UNKNOWN,
	STATE_COUNT,
};

enum {
	SWITCH_STATE_BITS = 2,
	SWITCH_MAX_CAPACITY = 4096,
	/* After a gap, each block begins with its thread's state, and none is quiet for longer. */
	SUMMED_REPEAT_NS = 500000000,
};

/* Room for `capacity` changes follows, each a switch_change(). */
struct switch_block {
	uint32_t pid;
	uint32_t tid;
	uint32_t capacity;
	uint32_t count;
	uint64_t checksum;
};

/*
 * Under --summary, the blocks that have been added up are freed. So a gap comes first, in place of
 * a block. It has the same size, and `zero` in place of the count.
 */
struct switch_gap {
	uint32_t unused[3];
	uint32_t zero;
	uint64_t end; /* where the first block is */
};

static inline uint64_t switch_change(uint64_t ticks, enum thread_state state)
{
	return ticks << SWITCH_STATE_BITS | state;
}

static inline uint64_t switch_checksum_add(uint64_t checksum, uint64_t word)
{
	return checksum * 1000003 + word;
}

/* The checksum of an empty block. Each change is then added with switch_checksum_add(). */
static inline uint64_t switch_block_checksum(const struct switch_block *block)
{
	return switch_checksum_add((uint64_t)block->pid << 32 | block->tid, block->capacity);
}

static inline uint64_t switch_header_checksum(const struct switch_header *header)
{
	const uint64_t words[] = { header->clock.ticks_per_second,
				   header->clock.epoch_ns,
				   header->file_bytes,
				   header->until_ticks,
				   header->overflows,
				   header->losses };
	uint64_t checksum = header->magic;

	for (size_t i = 0; i < sizeof words / sizeof *words; i++)
		checksum = switch_checksum_add(checksum, words[i]);
	return checksum;
}

#endif
