/* Turns what the allocator's functions did into the listener's events. */
#ifndef CTRACE_WATCHER_H
#define CTRACE_WATCHER_H

#include <stddef.h>

#include "runtime/session/heap.h"

#define EXPORTED __attribute__((visibility("default")))

struct watched_thread {
	/*
	 * One allocator function may call another, as calloc() may call malloc(). This shows that a
	 * block is counted already. A simple flag would stay set after an exception or a longjmp().
	 */
	const void *newest_block;
	/* A request of `padded_bytes` stands for one of `asked_bytes` made to operator new. */
	size_t padded_bytes;
	size_t asked_bytes;
	uint64_t next_serial;
	bool is_muted; /* the allocations are the watcher's own */
	bool has_freed_null;
};

/* The other models may call malloc(). */
extern _Thread_local struct watched_thread watched_thread
	__attribute__((tls_model("initial-exec")));

extern heap_listener *watcher_listener;

/* Precedes a request. If it returns true, the result goes through watcher_allocated(). */
static inline bool watcher_begin(void)
{
	if (!__atomic_load_n(&watcher_listener, __ATOMIC_RELAXED) || watched_thread.is_muted)
		return false;
	watched_thread.newest_block = NULL;
	return true;
}

/* Returns `address`, which is NULL for a request that failed. */
void *watcher_allocated(void *address, size_t bytes);

/* Before the allocator gets the block back, and may give its address to another thread. */
void watcher_freeing(const void *address);

/* Reports an entry of the block table as freed, and removes it. */
void watcher_retire(struct trace_block *block);

#endif
