/* What a thread has learnt about each way into a function, and the numbers that its stream uses. */
#ifndef CTRACE_SITES_H
#define CTRACE_SITES_H

#include "runtime/store/modules.h"
#include "runtime/store/stream.h"
#include "runtime/sys/arena.h"

/* An entry probe, and where it was reached from. */
struct site_key {
	uintptr_t probe;
	uintptr_t origin; /* a return address, a tail call's point, or 0 */
};

enum site_kind {
	SITE_UNPROBED_CALLER = 1 << 0,
	SITE_SIGNAL_HANDLER = 1 << 1,
	SITE_WATCHED = 1 << 2, /* the caller has a probe where the call returns */
};

struct cached_site {
	struct site_key key;
	struct cached_site *next;
	/* The hooks record an entry by themselves if the caller's frame is this far above its own.
	 */
	uintptr_t fast_distance;
	uintptr_t fast_slack;
	uint32_t fast_record; /* 0 until the stream defines it, or if its number is too wide */
	uint32_t kind;        /* and CALL_INSIDE or CALL_EXCLUDED if a filter matches it */
	uint32_t function_id;
	const char *name; /* the function's; the linker gives equal names one address */
	const struct ctrace_function *function;

	uint32_t id;
	bool defined;          /* in the present stream */
	bool has_slow_caption; /* it takes system calls */
	struct code_owner callee;
	struct code_owner caller;
	const struct ctrace_place *place; /* NULL if it is unknown */
	uint32_t flags;                   /* enum trace_site_flag */
	uint32_t frame_distance; /* the callee's, which is needed even if its library is gone */
	uint32_t slot_distance;  /* from where it keeps its return address, up to its frame */
};

#define SITE_NEVER_FAST (UINTPTR_MAX / 2)

struct sites {
	struct cached_site **buckets;
	size_t mask;
	size_t count;
	uint32_t site_ids;
	uint32_t function_ids;
	struct arena arena;
};

#define SITE_HASH_FACTOR 0x9e3779b97f4a7c15
#define SITE_HASH_SHIFT 40

/* stream_enter() computes it too. */
static inline size_t site_hash(struct site_key key)
{
	return (key.probe + key.origin * 9) * SITE_HASH_FACTOR >> SITE_HASH_SHIFT;
}

/* Safe while a signal handler adds sites: nothing is freed, and the table only grows. */
static inline struct cached_site *sites_find(const struct sites *sites, struct site_key key)
{
	size_t mask = __atomic_load_n(&sites->mask, __ATOMIC_ACQUIRE);
	struct cached_site *site = sites->buckets[site_hash(key) & mask];

	while (site && (site->key.probe != key.probe || site->key.origin != key.origin))
		site = site->next;
	return site;
}

void sites_init(struct sites *sites);

/* Returns a copy of `draft` that is not yet defined, or NULL when out of memory. */
struct cached_site *sites_add(struct sites *sites, const struct cached_site *draft);

/* Numbers it and its function. A summary needs only the latter. Returns 0 or the trouble. */
enum trace_loss sites_define(struct sites *sites, struct cached_site *site, struct stream *stream,
			     uint64_t ticks);

/* For a new stream, whose numbers start again. */
void sites_undefine_all(struct sites *sites);

void sites_write_function(const struct ctrace_function *function, uint32_t id,
			  struct stream *stream, uint64_t ticks);

/* After a module came or went, its addresses mean something else. */
void sites_forget_stale(struct sites *sites);

_Static_assert((int)CTRACE_FUNCTION_HIGHLIGHT == FUNCTION_HIGHLIGHT &&
		       (int)CTRACE_FUNCTION_STATIC == FUNCTION_STATIC &&
		       (int)CTRACE_FUNCTION_MEMBER == FUNCTION_MEMBER,
	       "the trace takes these flags as they are");

static inline uint32_t function_flags_in_trace(const struct ctrace_function *function)
{
	return function->flags & ~CTRACE_FUNCTION_UNCHECKED_CAPTION;
}

#endif
