/* Gives threads their recorders, and keeps those up to date with forks, modules and backends. */
#ifndef CTRACE_THREADS_H
#define CTRACE_THREADS_H

#include "runtime/calls/transaction.h"

/* All of these need signals masked. */

/* Needs the lock. Begins the process's image, unless that has been done since the last fork. */
void threads_begin_image(void);

/* For a thread's first probe. It uses little stack. Returns NULL when out of memory. */
struct recorder *threads_claim_recorder(uint32_t tid);

/* The recorder for task `tid`: `owner`, unless the task merely shares its thread's TLS. */
struct recorder *threads_recorder_of(struct recorder *owner, uint32_t tid,
				     const struct probe *probe);

/* Begins a masked transaction. Returns false if no backend wants this thread's calls. */
bool threads_catch_up(struct transaction *tx, struct recorder *recorder, uint32_t tid,
		      uint64_t ticks);

void threads_end_thread(struct transaction *tx);
void threads_end_process(struct recorder *own);

/* For a constructor: has `destructor` called as each recording thread ends. */
void threads_watch_for_ends(void (*destructor)(void *));

#endif
