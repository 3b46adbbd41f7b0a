/* Sorts a closed log's events by thread. */
#ifndef CTRACE_LOG_INDEX_H
#define CTRACE_LOG_INDEX_H

#include "runtime/api/event_log.h"

struct indexed_thread {
	uint32_t tid;
	const char *name; /* the last that the log has */
	uint32_t *places;
	uint32_t count;
};

struct log_index {
	struct indexed_thread **threads; /* in the order of their first events */
	uint32_t thread_count;
	uint64_t last_ticks;
	bool has_fibers;
	void *by_tid;
	void *beginnings;
};

/* Returns false when out of memory. Free the index either way. */
bool log_index_make(struct log_index *index, const struct event_log *log);
void log_index_free(struct log_index *index);

/* Whether a resumed call had begun during the collection. Its fiber may have changed threads. */
bool log_index_saw_begin(const struct log_index *index, const struct event_log *log,
			 const struct event_entry *resumed);

#endif
