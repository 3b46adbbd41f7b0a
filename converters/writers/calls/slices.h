/*
 * Chooses what a timeline shows, in any format: a slice for each of the longest calls, instants,
 * counters, flows, the heap's size over time, a lane for each thread, and notices of what it lacks.
 *
 * A writer embeds `struct slices` as its first member. It calls slices_init(), and then sets
 * writer.finish and writer.free.
 */
#ifndef CTRACE_SLICES_H
#define CTRACE_SLICES_H

#include "common/events/events.h"
#include "converters/model/longest_calls.h"
#include "converters/writers/calls/call_writer.h"
#include "converters/writers/calls/heap_counter.h"
#include "converters/writers/calls/timeline_lanes.h"

enum {
	/*
	 * A call at this depth and its callees become one slice, whose site has the index
	 * UINT32_MAX. Perfetto 47 holds 255 levels, instants included, and silently misplaces what
	 * lies deeper.
	 */
	SLICES_FOLD_DEPTH = 250,
	SLICES_MOST_NOTICES = 6
};

struct slices;

/* Each may set writer.consumer.stop. Times are true ones. */
struct slice_output {
	/*
	 * May be NULL, and must be if there is a limit on calls. With it, the beginnings, slices,
	 * instants and flow steps of a thread come in order of time.
	 */
	void (*begin)(struct slices *slices, const struct thread *thread, const struct site *site,
		      uint64_t time_ns);
	/* A thread's slices come in the order of their ends. */
	void (*slice)(struct slices *slices, const struct kept_call *slice);
	void (*instant)(struct slices *slices, const struct thread *thread,
			const struct instant *instant);
	void (*heap_size)(struct slices *slices, const struct thread *thread, uint64_t time_ns,
			  int64_t bytes);
	/* The value is finite. */
	void (*counter)(struct slices *slices, const struct thread *thread, uint64_t time_ns,
			const struct event *counter);
	void (*flow_step)(struct slices *slices, const struct thread *thread, uint64_t time_ns,
			  const struct event *flow);
	uint64_t spacing_ns; /* the least time between two events of a thread */
};

/* A thread's `data`. */
struct sliced_thread {
	const struct lane *lane;
	uint64_t free_ns;      /* the earliest time for its next event */
	uint64_t folded_calls; /* so far, in the open slice at SLICES_FOLD_DEPTH */
	uint32_t depth;        /* the number of open slices */
	uint32_t shown;        /* the later ones are pieces that may prove too brief to show */
	struct held_begin {
		const struct site *site;
		uint64_t time_ns;
	} * held;   /* for output.begin: those later ones */
	void *data; /* the writer's */
};

struct slices {
	struct call_writer writer; /* its consumer uses call.data and thread.data */
	struct slice_output output;
	struct lanes lanes;
	struct sliced_thread **threads;
	size_t thread_count;
	struct heap_counter heap;
	struct longest_calls longest; /* without a limit, each slice is output as its call ends */
	uint64_t calls;
	uint64_t folded_calls;
	uint64_t instants;
	uint64_t first_ns, last_ns; /* of the threads' events; in order after slices_finish() */
	bool out_of_memory;
	/* After slices_finish(): what the viewer must say of the timeline, then NULL. */
	const char *notices[SLICES_MOST_NOTICES + 1];
	struct kept_call_buffers buffers;
	struct event event;
};

/* `slices` must be all zero. With a `max_calls` of 0, all calls are kept. */
void slices_init(struct slices *slices, const struct slice_output *output, uint64_t max_calls);

/* After reading: outputs what was held back, and warns of what was left out. */
void slices_finish(struct slices *slices, struct run *run);
void slices_clear(struct slices *slices);

/* Returns the time for an event: `time_ns`, unless the thread's events so far push it later. */
uint64_t slices_place_event(struct slices *slices, const struct thread *thread, uint64_t time_ns);

/* Sets out_of_memory, and stops the reading. */
void slices_run_out_of_memory(struct slices *slices);

/* After slices_finish(). */
static inline uint64_t slices_left_out(const struct slices *slices)
{
	return slices->longest.limit ? slices->calls - slices->longest.count : 0;
}

static inline struct sliced_thread *sliced(const struct thread *thread)
{
	return thread->data;
}

static inline const struct lane *lane_of(const struct thread *thread)
{
	return sliced(thread)->lane;
}

#endif
