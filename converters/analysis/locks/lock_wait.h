/* One wait for a lock. It points into no run, since finding its holder takes another reading. */
#ifndef CTRACE_LOCK_WAIT_H
#define CTRACE_LOCK_WAIT_H

#include <glib.h>

#include "converters/analysis/locks/lock_calls.h"

enum {
	PARTY_FRAMES = 9
};

/* A lock's address means something in one process. */
struct lock_id {
	uint64_t address;
	uint64_t image;
	uint32_t trace, pid;
};

/* A thread at one of its statements. The strings are interned, but for the caption. */
struct lock_party {
	uint32_t tid; /* 0 if it is unknown */
	uint32_t line;
	const char *file;
	const char *thread;
	const char *functions[PARTY_FRAMES + 1]; /* innermost first; ends with NULL */
	const char *brief_names[PARTY_FRAMES];   /* the same, as class and method */
	char *caption;                           /* of the innermost that has one, or NULL */
	uint32_t captioned;                      /* its index in `functions` */
	bool has_more_callers;
};

struct lock_span {
	struct lock_id lock;
	const char *name; /* interned; may be empty */
	uint32_t scope;   /* as in struct trace_lock */
	enum trace_lock_kind kind;
	uint32_t owner;            /* the thread that had a mutex as the wait began, or 0 */
	uint64_t begin_ns, end_ns; /* true */
	uint64_t wait_ns;          /* corrected */
	bool is_unfinished;
};

struct lock_wait {
	struct lock_span span;
	struct lock_party waiter;
	/* lock_holders_find() sets the rest. */
	struct lock_party holder; /* or the thread that woke the waiter */
	uint64_t released_ns;
	uint64_t held_ns;        /* the most that the holder's turn can have lasted */
	uint64_t releases;       /* by other threads, during the wait */
	bool was_broadcast;      /* so later signals are of no account */
	struct lock_wait *cause; /* a wait of the holder's that took most of that time, or NULL */
};

struct wait_sum {
	uint64_t waits;
	uint64_t wait_ns;
	uint64_t max_ns;
};

static inline void wait_sum_add(struct wait_sum *into, const struct wait_sum *from)
{
	into->waits += from->waits;
	into->wait_ns += from->wait_ns;
	into->max_ns = MAX(into->max_ns, from->max_ns);
}

struct lock_id lock_id_of(const struct thread *thread, uint64_t address);
guint lock_id_hash(const void *id);
gboolean lock_id_equal(const void *a, const void *b);

/* These two are for a library call that has just ended. */
struct lock_span lock_span_of(const struct thread *thread, const struct call *call,
			      const struct lock_step *step);
struct lock_party lock_party_of(const struct thread *thread, const struct call *call,
				const struct lock_step *step);

/* Takes over the waiter's caption. */
struct lock_wait *lock_wait_new(const struct lock_span *span, struct lock_party waiter);
void lock_wait_free(void *wait);

/* "database", or "mutex at 0x4040" for a lock without a name. It is interned. */
const char *lock_span_label(const struct lock_span *span);

/* Whether a thread holds such a lock. The others are waited for until a thread wakes the waiter. */
static inline bool lock_kind_is_held(enum trace_lock_kind kind)
{
	return kind == LOCK_MUTEX || kind == LOCK_RWLOCK;
}

/* If the signal came that long before the wait's end, it may have been meant for another waiter. */
static inline uint64_t lock_wait_doubtful_ns(const struct lock_wait *wait)
{
	enum {
		SCHEDULING_NS = 5000000
	};
	uint64_t after_ns = wait->span.end_ns - wait->released_ns;

	return !lock_kind_is_held(wait->span.kind) && wait->released_ns && !wait->was_broadcast &&
			       after_ns > MAX(wait->span.wait_ns / 2, SCHEDULING_NS)
		       ? after_ns
		       : 0;
}

#endif
