/*
 * The consumer that chooses the calls to keep beside a summary. It follows the summing in a fanout.
 *
 * Each call is logged at its entry, and dropped at its end if it is shorter than its caller's
 * grain. A call that --keep-slow names is *watched*: its grain is 0 until it ends. It is then
 * copied to an excerpt if it is slow or ordinary, and thinned like any other call. What remains in
 * the logs shows what a thread did while another was slow.
 */
#ifndef CTRACE_KEEPING_H
#define CTRACE_KEEPING_H

#include "converters/model/keep_rules.h"
#include "converters/summary/summing.h"

struct keeping {
	struct consumer consumer;
	/* The caller sets these two. */
	uint32_t stream;
	bool will_resume; /* the calls that end now are only interrupted by the end of this batch */

	const struct summing *summing;
	struct kept *kept;
	struct keep_limits limits;
	bool has_rules;
	struct keep_rules rules;
	struct summary_key key;
	uint64_t grain_ns;     /* outside watched calls */
	struct watch *watches; /* by function */
	uint32_t watch_count;
	size_t ordinary_bytes;
	/* Of the current thread. */
	struct call_log *log;
	uint32_t resumes;     /* of calls that the log has, still to come */
	uint32_t watched;     /* how many of its open calls are */
	uint32_t outermost;   /* the index of the first of those */
	uint32_t interrupted; /* the next open call to end with `will_resume` */
	uint64_t lag_ns;      /* at the end of its last call */
};

void keeping_begin(struct keeping *keeping, const struct summing *summing,
		   struct keep_limits limits);

/* `known_ns` is how far all threads have been read; UINT64_MAX if none goes on. */
void keeping_end(struct keeping *keeping, const struct run *run, uint64_t known_ns);

#endif
