/*
 * The live blocks, by address. It has no lock, so threads, signal handlers and fork() may cut in
 * anywhere. It relies on the allocator's promise that a block has one owner at a time.
 */
#ifndef CTRACE_BLOCK_TABLE_H
#define CTRACE_BLOCK_TABLE_H

#include "runtime/session/heap.h"

/* Returns NULL if the address has no entry. */
struct trace_block *block_table_find(const void *address);

/* For an address without an entry. Returns NULL when out of memory. */
struct trace_block *block_table_add(const void *address);

void block_table_remove(struct trace_block *block);

/* Keeps an entry but frees its address for another, until it is restored or removed. */
void block_table_set_aside(struct trace_block *block);
void block_table_restore(struct trace_block *block, const void *address);

#endif
