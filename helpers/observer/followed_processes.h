/* The processes whose streams the adder follows, and whether they are alive. */
#ifndef CTRACE_FOLLOWED_PROCESSES_H
#define CTRACE_FOLLOWED_PROCESSES_H

#include "converters/summary/catch_up.h"
#include "helpers/observer/role_lock.h"

struct followed_process {
	struct followed_process *next;
	struct summary_key key;
	struct summed_stream *streams;
	uint32_t stream_count;
	uint64_t stream_bytes; /* their sizes, with the parts that have been freed */
	uint64_t end_ticks;    /* from its note, or 0 */
	uint64_t active_ns;    /* when it last had a stream */
	bool is_over;          /* it will begin no more streams */
	/* The adder's. */
	uint64_t summed_bytes; /* of `stream_bytes` */
	uint64_t summary_bytes;
	uint32_t failures;
};

/* Set `lock`, and zero the rest. */
struct followed_processes {
	const struct role_lock *lock;
	struct followed_process *first;
	uint32_t process_count; /* these two as of the last check */
	uint32_t stream_count;
	uint32_t next_stream;
	uint32_t unread_count;
	struct unread_stream *unread;
	uint64_t notes_read;
};

/* Finds the new streams, and reads the new notes of processes' ends. */
void followed_processes_find(struct followed_processes *followed, struct catch_up *catch_up);

/*
 * Measures the streams, sets `is_last_reading` where the writer is gone, and leaves signs of life
 * for the others. With `are_all_over`, no process is left.
 */
void followed_processes_check(struct followed_processes *followed, bool are_all_over);

/* Removes the process that `link` points to from the list, and frees it. */
void followed_process_drop(struct followed_process **link);
void followed_processes_clear(struct followed_processes *followed);

#endif
