/* Sets the runtime up, from the environment. */
#ifndef CTRACE_START_H
#define CTRACE_START_H

#include "runtime/session/heap.h"

/* NULL if it is not loaded, or cannot see the program's allocator. */
const struct heap_watcher *runtime_heap_watcher(void);

#endif
