/* What `slowest` keeps about a long call: its callers, and where its time went. */
#ifndef CTRACE_CALL_CONTEXT_H
#define CTRACE_CALL_CONTEXT_H

#include "converters/analysis/locks/lock_wait.h"
#include "converters/model/longest_calls.h"

enum {
	KEPT_CALLERS = 8,
	KEPT_LOCKS = 3
};

/* The sum of the calls along one path below a kept call. */
struct callee_path {
	const struct function *function;
	uint32_t parent;      /* the index of an earlier path */
	uint32_t samples;     /* that found it among counted calls, and gave it time */
	uint64_t calls;       /* timed ones */
	uint64_t total_ns;    /* without the time that the thread was preempted */
	uint64_t sampled_ns;  /* the part of it that `samples` gave */
	uint64_t unlisted_ns; /* the part in callees that have no path */
	uint64_t blocked_ns;
	uint64_t gap_ns; /* in its own code; see converters/analysis/slowest/gaps.h */
	uint32_t gaps;
	bool has_waited; /* for a lock */
};

/* A call's waits for the locks of one name. */
struct call_waits {
	struct lock_span longest;
	struct wait_sum sum;
	const struct lock_wait *explained; /* the longest with its holder, after reading; or NULL */
};

struct call_context {
	struct call_waits waits[KEPT_LOCKS];              /* longest first */
	const struct function *callers[KEPT_CALLERS + 1]; /* innermost first; ends with NULL */
	uint64_t end_ns;                                  /* true */
	uint64_t paused_ns;                               /* in the recorder's long pauses */
	uint64_t preempted_ns;
	uint32_t depth;
	uint32_t path_count;
	struct callee_path paths[]; /* path 0 is the call itself */
};

/* Keeps an ended call, with its corrected duration, its context and a copy of `paths`. */
struct kept_call call_keep(const struct thread *thread, const struct call *call,
			   const struct callee_path *paths, uint32_t path_count);

/* Makes a call that was kept from a shard point into the run that the shard was merged into. */
void kept_call_leave_shard(struct kept_call *call);
void longest_calls_leave_shard(struct longest_calls *longest);

/* longest_calls_add(), which ends the process when out of memory, as GLib does. */
void longest_calls_take(struct longest_calls *longest, struct kept_call call);

/* Moves all calls of `from` to `into`. */
void longest_calls_merge(struct longest_calls *into, struct longest_calls *from);

/* After reading: trims the list, and puts the longest first. */
void longest_calls_sort(struct longest_calls *longest);

#endif
