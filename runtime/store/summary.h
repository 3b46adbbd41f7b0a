/* --summary: a thread's sums by call path, in a mapped file. summary_format.h has the layout. */
#ifndef CTRACE_RUNTIME_SUMMARY_H
#define CTRACE_RUNTIME_SUMMARY_H

#include <stdbool.h>

#include "common/format/summary_format.h"
#include "common/format/trace_format.h"
#include "runtime/machine/machine.h"
#include "runtime/sys/arena.h"

enum {
	SUMMARY_PATH_BITS = 22,
	SUMMARY_MAX_FUNCTIONS = 1 << (64 - 2 * SUMMARY_PATH_BITS)
};

_Static_assert(SUMMARY_MAX_PATHS == 1 << SUMMARY_PATH_BITS, "a path's index must fit");

struct summary {
	struct summary_path *paths; /* NULL without --summary */
	uint64_t *slots;            /* function | parent | path, by hash; 0 is free */
	size_t mask;
	size_t file_bytes;
	size_t mapped_bytes;
	uint32_t number;
	struct arena arena;
};

static inline struct summary_header *summary_header(const struct summary *summary)
{
	return (struct summary_header *)summary->paths;
}

static inline uint64_t summary_key(uint32_t parent, uint32_t function)
{
	return (uint64_t)function << SUMMARY_PATH_BITS | parent;
}

static inline size_t summary_hash(uint64_t key)
{
	return key * 0x9e3779b97f4a7c15 >> 40;
}

/* Returns 0 for a new path. Safe while a signal handler adds paths, as sites_find() is. */
static inline uint32_t summary_find(const struct summary *summary, uint32_t parent,
				    uint32_t function)
{
	uint64_t key = summary_key(parent, function);
	size_t mask = __atomic_load_n(&summary->mask, __ATOMIC_ACQUIRE);
	size_t at = summary_hash(key);
	uint64_t slot;

	while ((slot = summary->slots[at & mask]) >> SUMMARY_PATH_BITS != key && slot)
		at++;
	/* The mapping is read after the slot, so it is one that holds the path. */
	__atomic_signal_fence(__ATOMIC_ACQUIRE);
	return slot & (SUMMARY_MAX_PATHS - 1);
}

static inline uint32_t summary_time_path(const struct summary *summary, uint32_t path)
{
	return summary->paths[path].folds_to ? summary->paths[path].folds_to : path;
}

static inline void summary_set_running(const struct summary *summary, uint32_t path)
{
	__atomic_store_n(&summary_header(summary)->running_path, path, __ATOMIC_RELAXED);
}

/* One instruction, so that no signal handler's addition is lost. */
static inline void summary_add(uint64_t *counter, uint64_t amount)
{
	machine_add(counter, amount);
}

/* The same, but once the paths are full it also finds the arc among the detached ones. */
uint32_t summary_find_anywhere(const struct summary *summary, uint32_t parent, uint32_t function);

/* These need the masked path. They return 0, or why calls are lost. */
enum trace_loss summary_begin(struct summary *summary, uint32_t stream);
enum trace_loss summary_extend(struct summary *summary, uint32_t parent, uint32_t function,
			       uint32_t *path);

/* For a forked child: lets go of the parent's file without touching it. */
void summary_abandon(struct summary *summary);

#endif
