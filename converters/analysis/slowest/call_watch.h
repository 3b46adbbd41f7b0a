/* Adds up the callees of one open call by their path below it, for `slowest`. */
#ifndef CTRACE_CALL_WATCH_H
#define CTRACE_CALL_WATCH_H

#include <glib.h>

#include "converters/analysis/call_context.h"
#include "converters/analysis/path_tree.h"
#include "converters/analysis/slowest/gaps.h"

enum {
	WATCH_LEVELS = 256
};

#define UNWATCHED UINT32_MAX

/* Numbers the paths for the watches of all threads. Start with all zero. */
struct watched_paths {
	struct path_tree *tree; /* or NULL */
	uint32_t open_watches;
};

/* One thread's. A watched call has its path in data.number; any other call has UNWATCHED. */
struct call_watch {
	struct watched_paths *paths; /* borrowed */
	uint32_t depth;              /* of the call, which is path 0; UNWATCHED if there is none */
	uint32_t open[WATCH_LEVELS + 1]; /* the paths of the open calls, by their level below it */
	GArray *tallies;                 /* by path */
	GArray *entered;                 /* the paths, each after its parent */
	GHashTable *finds;               /* what samples found */
	uint64_t paused_ns;
	struct gap_finder gap_finder;
	struct lock_calls lock_calls;
	GArray *waits; /* struct call_waits */
};

struct call_watch *call_watch_new(struct watched_paths *paths, GArray *habits);
void call_watch_free(struct call_watch *watch);

void call_watch_begin(struct call_watch *watch, struct call *call);

/* These five are for what happens inside the call. */
void call_watch_note_waits(struct call_watch *watch, const struct thread *thread,
			   const struct call *ended);
void call_watch_enter(struct call_watch *watch, struct call *callee);
void call_watch_leave(struct call_watch *watch, const struct call *callee);
void call_watch_take_gap(struct call_watch *watch); /* the latest of its gap_finder */
void call_watch_sample(struct call_watch *watch, const struct thread_sample *sample);

/* Once the call has ended: gives counted callees their time, by the samples that found them. */
void call_watch_share_time(struct call_watch *watch, const struct call *call);

/* Then keeps the call with its callees' paths. */
struct kept_call call_watch_keep(const struct call_watch *watch, const struct thread *thread,
				 const struct call *call);

/* Forgets the call. */
void call_watch_end(struct call_watch *watch);

#endif
