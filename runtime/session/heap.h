/* The interface between the recorder and libctrace-memory, which watches the allocator. */
#ifndef CTRACE_HEAP_H
#define CTRACE_HEAP_H

#include <stdbool.h>

#include "common/format/trace_format.h"

#define HEAP_WATCHER_FILE "libctrace-memory.so.1"
#define HEAP_WATCHER_SYMBOL "ctrace_heap_watcher" /* a const struct heap_watcher */

/*
 * Goes into ASAN_OPTIONS when the watcher is preloaded, in case the program overrides the watcher's
 * defaults for AddressSanitizer.
 */
#define HEAP_ASAN_OPTION "verify_asan_link_order=0"

/*
 * `type` is RECORD_ALLOCATE or RECORD_FREE. Safe wherever a probe is, and preserves errno. Returns
 * false if the block was not recorded, as when the recorder itself allocated it. A forked child
 * continues its parent's serial numbers.
 */
typedef bool heap_listener(enum trace_record_type type, struct trace_block *block);

struct heap_watcher {
	/* Whether the program's calls of malloc() reach the watcher. Call it in a constructor. */
	bool (*sees_allocator)(void);
	/* Sets the listener; NULL removes it. Without one, the watcher only forwards requests. */
	void (*listen)(heap_listener *listener);
	/* `listener` is called for each block that the watcher has no memory left to track. */
	void (*listen_for_loss)(void (*listener)(void));
};

#endif
