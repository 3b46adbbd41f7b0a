/* Starts and ends the C API's collections, beside any recording or LTTng session. */
#ifndef CTRACE_COLLECTING_H
#define CTRACE_COLLECTING_H

#include "runtime/store/collection.h"

/*
 * Switches every module's probes on, and the heap watcher if the collection's modes ask for it. It
 * takes MODE_MEMORY out of them if the allocator cannot be watched. One collection at a time.
 */
void collecting_start(struct collection *collection);

/* Afterwards no thread touches the collection. Returns the time, in ticks. */
uint64_t collecting_end(void);

#endif
