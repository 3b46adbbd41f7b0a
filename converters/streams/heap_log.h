/*
 * Puts the heap's changes in order of time, since threads are read in any order. It is a merge
 * sort, whose sorted runs take a few bytes for each change and spill to a temporary file.
 */
#ifndef CTRACE_HEAP_LOG_H
#define CTRACE_HEAP_LOG_H

#include <stdbool.h>
#include <stdint.h>

struct block_change {
	uint64_t time;
	uint64_t serial;
	uint64_t bytes; /* below 2^63 */
	uint32_t owner; /* any number of the caller's */
	bool is_free;
};

struct heap_log;

/* Returns NULL when out of memory. */
struct heap_log *heap_log_new(void);
void heap_log_free(struct heap_log *log);

/* Changes with the same time keep the order in which they were added. */
void heap_log_add(struct heap_log *log, const struct block_change *change);

/* Begins at the earliest change, as often as needed. Nothing may be added afterwards. */
void heap_log_rewind(struct heap_log *log);

/* Returns false after the last change, or after a failure. */
bool heap_log_next(struct heap_log *log, struct block_change *change);

/* The errno value with which changes were lost, or 0. */
int heap_log_failure(const struct heap_log *log);

#endif
