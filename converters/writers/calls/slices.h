/*
 * Chooses what a timeline shows, in any format: a slice for each of the longest calls, instants,
 * counters, flows, the heap's size over time, and a lane for each thread.
 *
 * Viewers nest slices by comparing their times in floating point, and drop or misplace slices that
 * touch. So events of one thread that fall in the same nanosecond are moved a nanosecond apart.
 * That also makes every call longer than its callees, so a kept call's callers are kept too.
 *
 * A writer embeds `struct slices` as its first member. It calls slices_init(), and then sets
 * writer.finish and writer.free.
 */
#ifndef CTRACE_SLICES_H
#define CTRACE_SLICES_H

#include "converters/model/longest_calls.h"
#include "converters/writers/calls/call_writer.h"
#include "converters/writers/calls/flows.h"
#include "converters/writers/calls/heap_counter.h"
#include "converters/writers/calls/timeline_lanes.h"

struct slices;

/* Each may set writer.consumer.stop. lane_of() gives the lane of a thread. */
struct slice_output {
	/* A thread's slices come in the order of their ends, with true times. */
	void (*slice)(struct slices *slices, const struct kept_call *slice);
	void (*instant)(struct slices *slices, const struct thread *thread,
			const struct instant *instant);
	void (*heap_size)(struct slices *slices, const struct thread *thread, uint64_t time_ns,
			  int64_t bytes);
	void (*counter)(struct slices *slices, const struct thread *thread, uint64_t time_ns,
			const struct event *counter);
	/* The nanosecond before a step is free for an instant, to which an arrow would else lead.
	 */
	void (*flow_step)(struct slices *slices, const struct flow_step *step);
};

struct slices {
	struct call_writer writer; /* its consumer uses call.data and thread.data */
	struct slice_output output;
	struct lanes lanes;
	struct heap_counter heap;
	struct flows flows;
	struct longest_calls longest; /* without a limit, each slice is output as its call ends */
	uint64_t calls;
	uint64_t instants;
	bool out_of_memory;
	struct kept_call_buffers buffers;
	struct event event;
};

/* `slices` must be all zero. With a `max_calls` of 0, all calls are kept. */
void slices_init(struct slices *slices, const struct slice_output *output, uint64_t max_calls);

/* After reading: outputs what was held back, and warns of what was left out. */
void slices_finish(struct slices *slices, struct run *run);
void slices_clear(struct slices *slices);

/* Sets out_of_memory, and stops the reading. */
void slices_run_out_of_memory(struct slices *slices);

/* After slices_finish(). */
static inline uint64_t slices_left_out(const struct slices *slices)
{
	return slices->longest.limit ? slices->calls - slices->longest.count : 0;
}

static inline struct lane *lane_of(const struct thread *thread)
{
	return thread->data;
}

#endif
