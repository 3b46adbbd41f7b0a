/* Cuts excerpts out of the logs of a process's threads, and reads them back. */
#ifndef CTRACE_EXCERPTS_H
#define CTRACE_EXCERPTS_H

#include "converters/summary/summary.h"

/* Of another thread, a slow call keeps the calls that last this fraction of it. */
enum {
	MEANWHILE_DIVISOR = 1000
};

/* Appends an excerpt of the call at index `at`, which has just ended. */
void excerpt_call(struct record_list *out, struct summary_key key, const struct call_log *log,
		  uint32_t at, enum excerpt_kind kind);

/* For --min-duration: moves the calls that have ended from the log to an excerpt. */
void excerpt_ended_calls(struct record_list *out, struct summary_key key, struct call_log *log);

/*
 * For --keep-slow, once all threads have been read up to `settled_ns`. Finishes the slow calls that
 * have ended by then, and drops from the logs what no other slow call can want. Once the slow calls
 * take `most_bytes`, the less slow are dropped.
 */
void excerpts_settle(struct kept *kept, uint64_t settled_ns, uint64_t most_bytes);

/* The excerpt that these bytes begin with, or NULL if they are too few for it. */
const struct excerpt *excerpt_at(const uint8_t *bytes, size_t size);

/* Fills a new log. Returns false if the excerpt is damaged. Clear the log either way. */
bool excerpt_read(const struct excerpt *excerpt, struct call_log *log);

#endif
