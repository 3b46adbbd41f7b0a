/* What --keep-slow and --min-duration add to a process's summary. Empty when zeroed. */
#ifndef CTRACE_KEPT_H
#define CTRACE_KEPT_H

#include "converters/summary/call_log.h"

enum {
	ORDINARY_CALLS = 3
};

/* A slow call that waits until the other threads have been read up to its end. */
struct slow_call {
	uint64_t begin_ns;
	uint64_t end_ns;
	uint64_t total_ns;
	struct record_list excerpt;
};

/* The calls of one function that are nearest to its median. */
struct ordinary_calls {
	uint32_t function;
	struct histogram durations;
	uint64_t median_ns;  /* as of some calls ago */
	uint64_t next_count; /* of `durations`, at which the median is found again */
	uint64_t renewals;
	struct ordinary_call {
		uint64_t total_ns;
		struct record_list excerpt; /* may be empty */
	} calls[ORDINARY_CALLS];
};

/* As struct pause. */
struct kept_pause {
	uint32_t tid;
	uint32_t function; /* its number and 1, or 0 */
	uint64_t begin_ns;
	uint64_t duration_ns;
};

/* What the kept files have room for. Zeros mean no limit. */
struct keep_limits {
	uint64_t least_ns;   /* a slow call that is shorter would be dropped anyway */
	uint64_t most_bytes; /* of the slow calls of one batch */
};

struct kept {
	uint64_t origin_ns; /* the start of the process, in the time of the logs */
	uint64_t next_serial;
	struct histogram **durations; /* by the path that counts the calls; any may be NULL */
	struct call_log *logs;        /* of the calls that may yet be wanted */
	struct slow_call *waiting;
	struct ordinary_calls *ordinary;
	struct kept_pause *pauses; /* the longest, longest first */
	uint32_t duration_count;
	uint32_t log_count;
	uint32_t waiting_count;
	uint32_t ordinary_count;
	uint32_t listed_pauses;
	uint64_t dropped_calls; /* slow ones, for the limits; the kept files count the rest */
	uint64_t longest_dropped_ns;
	uint64_t pause_count;
	uint64_t paused_ns;
	struct record_list finished; /* excerpts that have not been moved to a kept file yet */
};

void kept_clear(struct kept *kept);

/* The path's histogram, which it makes if there is none. */
struct histogram *kept_durations(struct kept *kept, uint32_t path);

static inline void kept_note_dropped(struct kept *kept, uint64_t total_ns)
{
	kept->dropped_calls++;
	if (total_ns > kept->longest_dropped_ns)
		kept->longest_dropped_ns = total_ns;
}

/* Adds the recorder's long pauses in a run whose functions are numbered as the summary's. */
void kept_add_pauses(struct kept *kept, const struct run *run);

void kept_transfer(struct transfer *transfer, struct kept *kept, uint32_t path_count);

#endif
