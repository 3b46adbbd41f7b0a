/* Between the recorder and the library that watches the allocator, libctrace-memory. */
#ifndef CTRACE_HEAP_H
#define CTRACE_HEAP_H

#include <stdbool.h>

#include "common/format/trace_format.h"

#define HEAP_WATCHER_FILE "libctrace-memory.so.1"
#define HEAP_WATCHER_SYMBOL "ctrace_heap_watcher" /* a const struct heap_watcher */

/* Whoever preloads the watcher adds this to ASAN_OPTIONS, for programs with defaults of their own.
 */
#define HEAP_ASAN_OPTION "verify_asan_link_order=0"

/* The watcher keeps one for each live block that was recorded. */
struct heap_block {
	struct trace_block record; /* a child's serials go on from its parent's */
	uintptr_t owner;           /* the recorder's: 0 at first, and handed back unchanged */
};

/*
 * `type` is RECORD_ALLOCATE or RECORD_FREE. Safe wherever a probe is, and keeps errno. Returns
 * false if nothing recorded it, as for an allocation of the recorder's own.
 */
typedef bool heap_listener(enum trace_record_type type, struct heap_block *block);

struct heap_watcher {
	/* Whether the program's calls of malloc() come to the watcher. For a constructor. */
	bool (*sees_allocator)(void);
	/* NULL stops it. Until the first call it only passes requests on. */
	void (*listen)(heap_listener *listener);
	/* `listener` hears of each block that goes unreported for want of memory to note it in. */
	void (*listen_for_loss)(void (*listener)(void));
};

#endif
