/* Gives threads their recorders, and keeps those in step with forks, libraries and LTTng. */
#ifndef CTRACE_THREADS_H
#define CTRACE_THREADS_H

#include "runtime/calls/transaction.h"

/* All of these need signals blocked. */

/* For a thread's first probe. It uses little stack. Returns NULL when out of memory. */
struct recorder *threads_claim_recorder(void);

/* The recorder for task `tid`, which may only share the memory and TLS of `host`'s thread. */
struct recorder *threads_recorder_of(struct recorder *owner, uint32_t tid,
				     const struct probe *probe);

/* Begins an exclusive step. Returns false if nothing wants this thread's calls. */
bool threads_catch_up(struct transaction *tx, struct recorder *recorder, uint32_t tid,
		      uint64_t ticks);

void threads_end_thread(struct transaction *tx);
void threads_end_process(struct recorder *own);

/* For a constructor: has `destructor` called as each recording thread ends. */
void threads_watch_for_ends(void (*destructor)(void *));

#endif
