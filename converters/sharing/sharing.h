/*
 * Gathers what one thread's records tell of its counted calls, and plays the estimates to a
 * consumer. The tracker drives it.
 *
 * A *span* is the time from one entry or exit to the next. If it had work, counted calls ran in it,
 * and it goes to the *pool* of the innermost call's path. The samples in a pool share it out.
 *
 * `innermost` is the innermost open call, or NULL.
 */
#ifndef CTRACE_SHARING_H
#define CTRACE_SHARING_H

#include "converters/model/call.h"
#include "converters/model/schedule.h"
#include "converters/sharing/counter.h"

struct sharing;

/* Returns NULL when out of memory. */
struct sharing *sharing_new(struct run *run, struct thread *thread, struct consumer *consumer,
			    uint64_t now_ns);
void sharing_free(struct sharing *sharing);

/* A part of a span that crosses no cut. */
struct span_part {
	uint64_t begin_ns; /* true */
	uint64_t raw_ns;
	uint64_t kept_ns; /* without the probes' cost */
	uint64_t work_ns; /* the part of that cost that is for counted calls */
	struct time_split split;
};

void sharing_pass(struct sharing *sharing, struct call *innermost, const struct span_part *part);

/* Counted calls ran between these two true times. */
void sharing_work(struct sharing *sharing, uint64_t units, uint64_t begin_ns, uint64_t end_ns);

/* Call these before a call opens, after a piece has opened, and before a call ends. */
void sharing_end_span(struct sharing *sharing, struct call *innermost);
void sharing_add_piece(struct sharing *sharing, struct call *piece);
void sharing_leave(struct sharing *sharing, struct call *innermost);

void sharing_sample(struct sharing *sharing, struct call *innermost,
		    const struct thread_sample *sample);

void sharing_timer_sample(struct sharing *sharing, struct function *function, uint32_t time_ns);

/* The last sample waited so long for its answer. That time belongs to no span. */
void sharing_wait(struct sharing *sharing, uint64_t wait_ns);

/* The counter has risen by `calls`, whose probes cost `cost_ns`. */
void sharing_count(struct sharing *sharing, const struct arc_counter *counter, uint64_t calls,
		   double cost_ns);

/* Adds a call of an earlier play. Returns false if its caller did not come before it. */
bool sharing_take_played(struct sharing *sharing, const struct call *call);

/* Notes the path of the open calls, which may have made counted calls that no record shows yet. */
void sharing_keep_path(struct sharing *sharing, struct call *innermost);

/* Adds what was gathered in a shard, which has been merged since. */
void sharing_merge(struct sharing *into, const struct sharing *from);

/* Call it once, when the thread's calls have all ended. */
void sharing_play(struct sharing *sharing, uint64_t now_ns);

#endif
