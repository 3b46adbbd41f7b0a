/* Notes the names that threads take after their first probe. Signals must be masked. */
#ifndef CTRACE_THREAD_NAMES_H
#define CTRACE_THREAD_NAMES_H

#include "runtime/calls/recorder.h"

/*
 * Checks the calling thread's name now and then, since a killed process has no later chance.
 * `has_named` says that the thread has just named itself or another.
 */
void thread_names_update(struct recorder *recorder, bool has_named, uint64_t ticks);

/* At the calling thread's end. */
void thread_names_note_own(struct recorder *recorder);

/* Of all threads that live. Takes the process's lock. */
void thread_names_note_all(void);

#endif
