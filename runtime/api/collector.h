/* Listens to the recorder, and writes what it hears into the open event log. */
#ifndef CTRACE_COLLECTOR_H
#define CTRACE_COLLECTOR_H

#include "runtime/api/event_log.h"

/* Before the log is opened. `flags` are ctrace_start()'s. */
void collector_prepare(unsigned flags);

/* Returns collection_begin()'s result. */
int collector_begin(bool watches_heap);

/* Once it has begun, with the log closed: the ticks of a probe that it cannot measure itself. */
uint64_t collector_time_hidden_cost(void);

/* For a writer that is inside the log: it has worked since `ticks`. */
void collector_note_cost(uint32_t tid, uint64_t ticks);

#endif
