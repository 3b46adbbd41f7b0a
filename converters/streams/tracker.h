/*
 * Rebuilds one thread's calls from its events, takes the probes' cost out of their times, and hands
 * them to a consumer. Any number of trackers may be open at once.
 *
 * Times are nanoseconds since the trace began (see trace_time()). A time that goes back is raised
 * to the previous one. Until tracker_set_cost() is called, the cost is that of thread->process.
 */
#ifndef CTRACE_TRACKER_H
#define CTRACE_TRACKER_H

#include "converters/sharing/counter.h"
#include "converters/streams/thread_part.h"

struct tracker;

/* Begins the thread. Returns NULL when out of memory. */
struct tracker *tracker_new(struct run *run, struct thread *thread, struct consumer *consumer,
			    uint64_t now_ns);

/*
 * Ends the open calls as CALL_UNFINISHED, plays the counted calls, ends the thread, and frees the
 * tracker.
 */
void tracker_finish(struct tracker *tracker, uint64_t now_ns);

/*
 * For a section of a stream. From now on, the tracker leaves in `part` what the seam needs, in
 * place of a play. The open calls are those of the cut before the section.
 */
void tracker_begin_part(struct tracker *tracker, struct thread_part *part);

/* Suspends the open calls, at the cut after the section. */
void tracker_cut_part(struct tracker *tracker, struct thread_part *part);

/* Adds what the tracker of a merged shard has gathered for its play. */
void tracker_take_sharing(struct tracker *tracker, const struct sharing *sharing);

struct tracker_entry {
	const struct site *site;
	uint32_t flags;      /* of those that are known at entry; CALL_REENTRY opens nothing */
	const void *caption; /* or NULL; is copied */
	uint32_t caption_size;
	bool caption_is_text;
	uint64_t count;                    /* with CALL_SUMMED among the flags */
	const struct histogram *durations; /* with CALL_SPREAD */
};

/* Returns 0, -ENOMEM, or -E2BIG past TRACE_MAX_DEPTH. */
int tracker_enter(struct tracker *tracker, const struct tracker_entry *entry, uint64_t now_ns);

/* Opens a call that no consumer sees. Its time and its callees go to its caller. */
void tracker_enter_omitted(struct tracker *tracker);

/*
 * Ends the innermost call; `flags` is 0, CALL_INFERRED, CALL_SUSPENDED or CALL_UNFINISHED.
 * Returns false if none is open.
 */
bool tracker_leave(struct tracker *tracker, uint32_t flags, uint64_t now_ns);
void tracker_leave_all(struct tracker *tracker, uint32_t flags, uint64_t now_ns);

/* What the probes add to each call from now on, as in struct process. */
void tracker_set_cost(struct tracker *tracker, uint64_t inside_ps, uint64_t total_ps);

/* Advances the time by `cost_ns`, and gives none of it to any call. */
void tracker_discount(struct tracker *tracker, uint64_t cost_ns);

/* The recorder itself has worked for this long since the last entry or exit. */
void tracker_pause(struct tracker *tracker, uint64_t duration_ns, uint64_t now_ns);

/* Hands a long pause to a consumer, for code that produces calls without a tracker. */
void tracker_pass_pause(struct consumer *consumer, struct thread *thread, uint64_t begin_ns,
			uint64_t duration_ns, uint32_t depth);

/*
 * The next three are for counted calls. One unit of work costs `unit_ps`. Work belongs to the
 * interval that the next event ends.
 */
void tracker_work(struct tracker *tracker, uint64_t units, uint64_t unit_ps, uint64_t now_ns);
void tracker_count(struct tracker *tracker, const struct arc_counter *counter, uint64_t calls,
		   uint64_t unit_ps);

/* `opened` includes split-off parts. Returns false if the sample cannot be true. */
bool tracker_sample(struct tracker *tracker, struct thread_sample sample);

/* Of the time before the last sample. */
void tracker_timer_sample(struct tracker *tracker, struct function *function, uint32_t time_ns);

/*
 * For a play that was written as events: takes its calls in the order of their entries, and plays
 * them again at the end. It reads site, depth, count, self_ns and samples. Returns false if the
 * call's caller is missing.
 */
bool tracker_take_played(struct tracker *tracker, const struct call *call);

/* Adds to the innermost call, if there is one. */
void tracker_charge(struct tracker *tracker, enum measure measure, int64_t amount, uint64_t now_ns);

/* These charge all of the heap's measures, and keep the run's totals. */
void tracker_allocate(struct tracker *tracker, const struct trace_block *block, uint64_t now_ns);
void tracker_release(struct tracker *tracker, const struct trace_block *block, uint64_t now_ns);

void tracker_instant(struct tracker *tracker, const struct instant *instant);
void tracker_extension(struct tracker *tracker, struct extension extension);

/* The innermost open call, or NULL. Good until the next event. */
struct call *tracker_innermost(struct tracker *tracker);

#endif
