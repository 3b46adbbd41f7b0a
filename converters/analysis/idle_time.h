/*
 * Takes the waits of idle threads out of a sum. Which threads are idle is known only after reading,
 * so the sum has a table beside it of how much of it each thread waited. NULL is an empty table.
 */
#ifndef CTRACE_IDLE_TIME_H
#define CTRACE_IDLE_TIME_H

#include <glib.h>

#include "converters/model/call.h"

struct waited {
	uint64_t self_ns;
	uint64_t total_ns;
};

/* For a call that has ended. Its total counts unless the sum has it already, as in recursion. */
void idle_time_add(GHashTable **table, const struct thread *thread, const struct call *call,
		   bool with_total);

/* Holds back the duration of a call that has waited. */
void idle_time_add_duration(GHashTable **table, const struct thread *thread, uint64_t duration_ns);

/* After reading: adds those durations that are of the other threads. */
void idle_time_pass_durations(GHashTable *table, struct histogram *into);

/* Frees `from`, which may be a shard's. */
void idle_time_merge(GHashTable **into, GHashTable **from);

/* After reading: what the idle threads of these traces have in the table. */
struct waited idle_time_sum(GHashTable *table, uint32_t first_trace, uint32_t end_trace);

/* The same for all traces. It frees the table. */
struct waited idle_time_take(GHashTable **table);

/* Sets run.idle_note, for an output that has left out so much time. */
void idle_time_note(struct run *run, uint64_t left_out_ns);

/* "3 idle threads (a, b, c)", after reading; a string to g_free(). */
char *idle_threads_describe(const struct run *run, const struct process *only);

#endif
