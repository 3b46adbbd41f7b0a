/* Sets the runtime up, from the environment. */
#ifndef CTRACE_START_H
#define CTRACE_START_H

#include "common/abi/probe_abi.h"
#include "runtime/session/heap.h"

/* For each module; NULL if it is of another ABI. The loader runs constructors one at a time. */
void runtime_start(const struct ctrace_module *module, int argc, char **argv);

/* NULL if it is not loaded, or cannot see the program's allocator. */
const struct heap_watcher *runtime_heap_watcher(void);

#endif
