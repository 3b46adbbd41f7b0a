/*
 * Finds the functions that are worth giving to `slowest`: those whose longest call took far longer
 * than their median call. A stall makes every call around it long, so of each stack it chooses the
 * function with a caption, or else the outermost.
 */
#ifndef CTRACE_STANDOUTS_H
#define CTRACE_STANDOUTS_H

#include <glib.h>

#include "converters/analysis/recursion.h"
#include "converters/model/call.h"

struct standout {
	const struct function *function; /* NULL if it was not called */
	struct histogram durations;      /* of its whole, timed calls outside others of its own */
	uint64_t calls;                  /* counted ones too */
	bool idles;                      /* it waits for work, or some callee does */
	bool is_chosen;
	uint32_t *open; /* how often it is on the stack; apart, since the standouts move */
	uint64_t latest_end_ns;
	/* Its longest call. */
	uint64_t longest_ns;
	uint64_t begin_ns, end_ns;
	uint32_t flags;
	bool is_in_child;     /* under calls that a forked process inherited */
	bool has_inner_calls; /* of the same function, or those of other threads overlap it */
	bool was_preempted;   /* for most of it; in the end also if it may have been */
	const struct function *gap_function; /* if one gap is most of it */
	const struct thread *thread;
	char *caption;      /* or NULL */
	GPtrArray *callers; /* their functions */
};

struct standouts {
	struct consumer consumer;
	GArray *functions; /* struct standout, by the function's index */
	GArray *habits;
	struct recursion recursion;
	/* After standouts_finish(): the longest first, and how many the limit has cut. */
	GPtrArray *chosen;
	uint32_t left_out;
};

struct standouts *standouts_new(void);

/* Call it once, after reading. */
void standouts_finish(struct standouts *standouts, uint32_t limit);
void standouts_free(struct standouts *standouts);

#endif
