/*
 * The names that threads take. The writer reads them from outside, since a sandbox may forbid
 * that here. Only LTTng and the C API need them read in the process. Signals must be masked.
 */
#ifndef CTRACE_THREAD_NAMES_H
#define CTRACE_THREAD_NAMES_H

#include "runtime/calls/recorder.h"

/* At the calling thread's first probe. */
void thread_names_begin(struct recorder *recorder);

/* `has_named` says that the calling thread has just named itself or another. */
void thread_names_update(struct recorder *recorder, bool has_named, uint64_t ticks);

/* At the calling thread's end. */
void thread_names_end(struct recorder *recorder);

#endif
