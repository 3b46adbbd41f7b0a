/* One thread's shadow stack and streams. When the thread has ended, a later one reuses them. */
#ifndef CTRACE_RECORDER_H
#define CTRACE_RECORDER_H

#include <signal.h>

#include "runtime/store/counter_table.h"
#include "runtime/store/instructions.h"
#include "runtime/store/process.h"
#include "runtime/store/queued_stream.h"
#include "runtime/store/readable.h"
#include "runtime/store/sites.h"

/*
 * An open call's flags hold, from the top: its level among the calls that are not
 * hidden, these bits, and its site's kind.
 */
enum open_call_flag {
	CALL_WAS_COUNTED = 1 << 6,  /* only its rest is timed */
	CALL_PREDATES = 1 << 7,     /* it began before the collection, or unseen */
	CALL_BEGINS_STACK = 1 << 8, /* the first on a fiber's stack */
	CALL_HIDDEN = 1 << 9,       /* by a filter: it has no records */
	CALL_INSIDE = 1 << 10,      /* it or a caller matches --inside */
	CALL_EXCLUDED = 1 << 11,    /* or --not-inside */
	CALL_LEVEL_SHIFT = 16,
};

struct open_call {
	uintptr_t frame;
	const struct cached_site *site;
	uintptr_t return_address;        /* 0 if it is unknown */
	const struct ctrace_point *tail; /* the tail call that it has gone on to */
	uint64_t flags;
	uint64_t mark; /* see load_mark() */
};

/* Whether it may be in unprobed code that has taken its frame over, and returns with no probe. */
static inline bool call_ends_unseen(const struct open_call *call)
{
	return call->tail || call->flags & SITE_LIBRARY;
}

/* At a probe after a call: whether this call has ended in that way. */
static inline bool call_has_just_returned(const struct open_call *call, uintptr_t stack)
{
	return call_ends_unseen(call) && call->frame + sizeof call->return_address == stack;
}

static inline void call_note_end(const struct open_call *call, uint64_t ticks)
{
	if (call->site->load && !(call->flags & CALL_WAS_COUNTED))
		load_note_end(call->site->load, call->mark, ticks);
}

/* No two stacks are this close, so an open call within this distance is on the running stack. */
enum {
	NEAR_CALLER_BYTES = 4096
};

/*
 * A position is one word with all that a probe advances, so that one store commits its work. From
 * the top it holds: the shadow stack's depth, an epoch that each masked transaction advances, the
 * calls in the packet, and the bytes in the packet.
 */
enum {
	POSITION_CALLS_SHIFT = 19,
	POSITION_EPOCH_SHIFT = 36,
	POSITION_DEPTH_SHIFT = 40,
};

_Static_assert(STREAM_MAX_PACKET_BYTES == 1 << POSITION_CALLS_SHIFT, "a packet's bytes must fit");
_Static_assert(TRACE_MAX_DEPTH == 1 << (64 - POSITION_DEPTH_SHIFT), "the depth must fit");

#define POSITION_ONE_CALL (1ULL << POSITION_CALLS_SHIFT)
#define POSITION_ONE_EPOCH (1ULL << POSITION_EPOCH_SHIFT)
#define POSITION_ONE_LEVEL (1ULL << POSITION_DEPTH_SHIFT)

static inline uint32_t position_bytes(uint64_t position)
{
	return position & (POSITION_ONE_CALL - 1);
}

static inline uint32_t position_calls(uint64_t position)
{
	return (position & (POSITION_ONE_EPOCH - 1)) >> POSITION_CALLS_SHIFT;
}

static inline uint32_t position_depth(uint64_t position)
{
	return position >> POSITION_DEPTH_SHIFT;
}

/* A counted call that is under way. */
struct found_call {
	uintptr_t frame;
	const struct cached_site *site;
	uintptr_t return_address;
};

enum {
	MAX_INTERRUPTED_TRAILS = 4
};

struct counting {
	struct counter_memory *active; /* the table's, while the thread counts */
	uint32_t hook_work;            /* the units that a call costs if a hook counts it */
	uint32_t unit_cost;            /* as in struct trace_counting */
	bool has_measured;             /* those two */
	struct function_load calibration_load;
	/* Since the cost was last measured, and a fading part of the time before. */
	struct recent_work {
		uint64_t units;
		uint64_t timer_ns; /* that the timer has found in their probes */
	} recent;
	struct counter_table table;
	bool is_in_stream; /* the main stream defines its counters */
	uint64_t flush_ticks;
	/* No record is later. Unlike a stream's last_ticks, it is set before each commit. */
	uint64_t latest_ticks;
	uint32_t unreported_calls; /* see counting_rule_add_calls() */
	uint32_t calls_in_packet;  /* at the end of the last masked transaction */

	/* For trail.c. */
	struct interrupted_trail {
		uintptr_t handler_frame;
		struct ctrace_trail trail;
	} interrupted[MAX_INTERRUPTED_TRAILS];
	uint32_t interruptions;

	/* For counted_calls.c. */
	uint32_t searches;
	struct found_call *long_walk;
	size_t long_walk_room;
};

/* See commit_portable.h. */
struct commit_state {
	uint64_t running;    /* identifies the running commit, or is 0 */
	uint64_t decoy_user; /* identifies the interrupted commit, until it finishes */
	struct trace_packet *decoy_packet;
	const struct stream_storage *decoy_storage;
	size_t decoy_packet_bytes;
	struct open_call *decoy_calls;
	uint32_t decoy_depth_limit;
	uint32_t decoys_left;
	bool gave_up;
};

/* See runtime/sending/sending.h. */
struct lttng_state {
	bool is_sent_quickly;   /* after each commit */
	bool is_wanted;         /* lttng_wants_calls(), at the last masked transaction */
	bool takes_counts;      /* as the provider said then */
	uint32_t pauses;        /* the process's, when it last caught up */
	uint64_t sent_position; /* when the last sending began */
	uintptr_t *sending;     /* a word on the stack while the provider runs unmasked, or NULL */
	uintptr_t stack_bottom; /* from prepare_thread() */
	struct queued_records records;
};

struct recorder {
	uint64_t position;
	uint32_t byte_limit;            /* a commit must end below it; 0 forces the masked path */
	uint32_t depth_limit;           /* the last index of `shadow_stack` */
	struct open_call *shadow_stack; /* from 1; the one at 0 has no frame and no site */
	uint64_t stamp;                 /* process_stamp(), when it last caught up */
	uintptr_t tail_target;          /* of the last indirect tail call */
	struct {
		uintptr_t frame, lock; /* see waiters.h; 0 unless the thread waits */
	} wait;
	struct stream streams[STREAM_SLOTS];
	struct sites sites;
	struct lttng_state lttng;
	struct counting counting;
	struct instructions_seen instructions;
	struct channel channel;
	uint32_t control; /* the process's, when it last caught up */
	struct commit_state commit;
	uint64_t cost_ticks; /* when the cost was last measured */
	struct trace_cost cost;

	/* The thread's own stack, as far as it has been seen. */
	uintptr_t stack_low;
	uintptr_t stack_high;
	bool stack_low_is_final;
	stack_t signal_stack;   /* as the last probed handler found it */
	bool frames_have_risen; /* some call was opened above its caller, on another stack */
	bool has_inner_stack;   /* a fiber has run on an array in the thread's own stack */

	const struct backend *backends[MAX_BACKENDS]; /* the active ones */
	uint32_t backend_count;
	bool missed_calls; /* no backend was active, so the shadow stack is out of date */
	bool broken;       /* it has given up on this thread */
	bool restartable;  /* this thread can commit, since a signal aborts a commit */
	bool shares_tls;
	bool ended;
	uint32_t tid;
	uint64_t holder; /* wipe_on_fork.mark, and the task that is on the side stack */
	uint32_t sharers_mark;
	struct process_image image;
	char name[16]; /* as the trace has it */
	uint32_t name_requests;
	const uint32_t *tid_word;     /* the kernel clears it as the thread ends; or NULL */
	uint64_t name_ticks;          /* when the name was last checked */
	struct recorder *next;        /* in the process */
	struct recorder *tls_sharers; /* of tasks that share this thread's memory and TLS */
};

extern __thread struct recorder *current_recorder
	__attribute__((tls_model("initial-exec"), visibility("hidden")));

#define FOR_EACH_BACKEND(each, recorder)                                                           \
	for (const struct backend *const *(each) = (recorder)->backends;                           \
	     (each) < (recorder)->backends + (recorder)->backend_count; (each)++)

static inline __attribute__((always_inline)) bool
recorder_has_caught_up(const struct recorder *recorder)
{
	return recorder->stamp == process_stamp();
}

/* A session's start or end does not advance the generation, so probes must poll for it. */
static inline __attribute__((always_inline)) bool
recorder_knows_of_sessions(const struct recorder *recorder)
{
	return !process.provider || lttng_wants_calls() == recorder->lttng.is_wanted;
}

static inline struct stream *recorder_lttng_stream(struct recorder *recorder)
{
	return &recorder->streams[process.writes_files ? STREAM_THIRD : STREAM_MAIN];
}

/* A commit reaches one stream, so with any other backend every probe takes the masked path. */
static inline bool recorder_has_only_main_stream(const struct recorder *recorder)
{
	return recorder->streams[STREAM_MAIN].packet && recorder->backend_count == 1;
}

/* `words` are a caption's, which its probe has put on the program's stack. */
static inline __attribute__((always_inline)) struct surroundings
recorder_surroundings(const struct recorder *recorder, const struct cached_site *site,
		      const uint64_t *words)
{
	uintptr_t start = (uintptr_t)words;
	bool is_on_own_stack = start >= recorder->stack_low && start < recorder->stack_high;

	return (struct surroundings){ start,
				      is_on_own_stack ? recorder->stack_high - start : 0,
				      { site->callee.module, site->caller.module } };
}

enum {
	SIDE_STACK_BYTES = 32 << 10 /* at least */
};

static inline bool is_on_side_stack(const struct recorder *recorder, uintptr_t address)
{
	return (uintptr_t)recorder - address < SIDE_STACK_BYTES;
}

/* The recorder lies just above its side stack. Returns NULL when out of memory. */
struct recorder *recorder_new(void);

/* These are for the masked path. */

/* Makes the shadow stack larger. Returns false if there is no room. */
bool recorder_deepen(struct recorder *recorder);

/* Stops recording this thread. */
void recorder_give_up(struct recorder *recorder, enum trace_loss loss);

#endif
