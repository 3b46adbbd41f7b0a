/*
 * What the page's timeline holds: a track for each thread, filled in a second reading by the plan
 * that the first has made. Nothing in it grows with the number of calls.
 */
#ifndef CTRACE_TRACK_H
#define CTRACE_TRACK_H

#include "converters/analysis/locks/lock_profile.h"
#include "converters/analysis/path_tree.h"
#include "converters/writers/calls/heap_counter.h"
#include "converters/writers/html/timeline_plan.h"

enum {
	PAGE_LOCKS = 30 /* so many are listed */
};

/* A held call, or a *gap*: neighbouring calls that were all left out. */
struct track_item {
	uint64_t begin_ns, end_ns; /* true */
	uint64_t total_ns;         /* corrected; a gap's has its caller's time between the calls */
	const struct site *site;   /* NULL for a gap */
	union {
		struct {
			char *caption;                /* or NULL */
			struct call_amounts *amounts; /* or NULL */
		};
		struct {
			uint64_t calls; /* with their callees */
			uint64_t calls_ns;
		} gap;
	};
	uint32_t depth;
	uint32_t flags; /* enum call_flag */
	bool is_wanted;
};

/* A held call that waited for a lock. The name is interned. */
struct track_wait {
	uint32_t item;
	uint32_t owner; /* as in struct lock_span */
	const char *lock;
};

/* A moment, and the path of the call that was running. */
struct track_point {
	uint64_t time_ns;
	uint32_t path;   /* in tracks.paths */
	uint32_t weight; /* in point_ns; or of a sample, how many innermost calls were counted */
};

struct track_states {
	uint64_t begin_ns, end_ns;
	uint64_t spent_ns[STATE_UNKNOWN];
};

struct track_event {
	uint64_t time_ns;
	uint64_t pause_ns;
	char *text; /* a mark's, or a flow's id */
};

struct counter_value {
	uint64_t time_ns;
	double value;
};

/* One thread's values of one counter. Of each batch, the lowest, highest and last are held. */
struct track_counter {
	char *name;
	GArray *values; /* struct counter_value */
	struct counter_value batch[3];
	uint64_t batch_count;
};

/* What is known of the open call at one depth. */
struct track_level {
	struct track_item gap;       /* of its latest callees; empty while end_ns is 0 */
	uint64_t corrected_begin_ns; /* of that gap */
	uint64_t outer_least_ns;     /* to put back when it ends, if it is in detail */
	bool is_wanted, in_detail;
};

struct track {
	const struct thread *thread;
	GArray *items;       /* struct track_item, each after its callees */
	GArray *waits;       /* struct track_wait */
	GArray *gap_points;  /* struct track_point, evenly spaced in the time of left-out calls */
	GArray *samples;     /* struct track_point */
	GArray *states;      /* struct track_states */
	GArray *marks;       /* struct track_event */
	GArray *pauses;      /* struct track_event */
	GArray *flow_steps;  /* struct track_event */
	GPtrArray *counters; /* struct track_counter */
	bool has_wanted;

	/* While reading. */
	struct track_level *levels; /* the first is for the time outside all calls */
	uint32_t level_count;
	uint32_t held_depth; /* the open calls above it must be held */
	uint64_t least_ns;   /* a call that lasts so long is held */
	uint32_t detail_left;
	const struct wanted_call *next_wanted, *wanted_end;
	uint64_t next_wanted_ns;
	uint64_t unpointed_ns;
	const struct call *innermost; /* the last that was entered; it leads to the open ones */
	struct lock_calls locks;
};

struct tracks {
	struct consumer consumer;
	const struct timeline_plan *plan;
	GPtrArray *all; /* struct track */
	struct path_tree *paths;
	struct lock_profile *locks;
	struct heap_counter heap;
	uint64_t point_ns;      /* the time that a gap point of weight 1 stands for */
	uint64_t states_ns;     /* states that are shorter are added up */
	uint64_t sample_stride; /* one in so many is held */
	uint64_t event_strides[EVENT_SOURCES];
	uint64_t samples_seen;
	uint64_t events_seen[EVENT_SOURCES];
	GHashTable *early_flows; /* the first ids that were seen */
	uint64_t early_flow_steps;
	bool lacks_events;
	bool has_deeper_calls;
};

#endif
