/*
 * The calling-context cache of --summary: a tree in which each node, a context, holds one call
 * stack that the thread has had before.
 *
 * While the cache is active, the present context stands in for the shadow stack, and the hooks of
 * summary_hooks_x86_64.c handle a call or a return by moving one pointer. All other code works on
 * the shadow stack. While the cache is active, `position` holds a sentinel, so a commit fails
 * unless context_cache_deactivate() has run first.
 */
#ifndef CTRACE_RUNTIME_CONTEXT_CACHE_H
#define CTRACE_RUNTIME_CONTEXT_CACHE_H

#include "runtime/calls/recorder.h"

enum {
	MAX_CONTEXTS = 1 << 15,
	MAX_CACHED_DEPTH = 1024,
	CONTEXT_BUCKET_BITS = 14,
	CONTEXT_HASH_FACTOR = 0x3779b97f,
};

/* The sentinel: its depth is 0, and it has more bytes than any packet. */
#define POSITION_CACHED (POSITION_ONE_CALL - 1)

/* What the hooks need, in one cache line. */
struct context {
	/* The entry probe or tail call point that leads here from `from`; 0 if none may. */
	uintptr_t probe;
	uintptr_t return_address;
	uintptr_t frame;
	uint32_t from;           /* the lower half of its address */
	uint32_t next_in_bucket; /* in bytes from the first context; always an earlier one */
	/* The context that came next last time. Programs repeat, so this spares a lookup. */
	struct context *follower;
	struct context *after_return;
	uint64_t *counter;
	uint32_t path;
	uint32_t path_after_return;
};

/* The parts of a context that the hooks seldom need. */
struct context_call {
	struct open_call innermost;
	struct context *caller;
	uint64_t depth;
} __attribute__((aligned(sizeof(struct context))));

/* Contexts lie in the order of their first use, which tends to be the order of their later uses. */
struct context_table {
	struct context contexts[MAX_CONTEXTS]; /* the first has no calls */
	struct context_call calls[MAX_CONTEXTS];
	uint32_t buckets[1 << CONTEXT_BUCKET_BITS];
	/* The context for each depth of the shadow stack, where that call has CALL_CACHED. */
	struct context *by_depth[MAX_CACHED_DEPTH];
};

static inline struct context_call *context_call(struct context *context)
{
	return (struct context_call *)((char *)context + offsetof(struct context_table, calls));
}

/* The innermost open call, whether or not the cache is active. */
static inline const struct open_call *recorder_innermost(const struct recorder *recorder)
{
	struct context *present = __atomic_load_n(&recorder->contexts.present, __ATOMIC_RELAXED);
	uint64_t position = __atomic_load_n(&recorder->position, __ATOMIC_RELAXED);

	if (position == POSITION_CACHED)
		position = recorder->contexts.array_position;
	return present ? &context_call(present)->innermost
		       : &recorder->shadow_stack[position_depth(position)];
}

/* Whether a function entered at `frame` is too far from `call` to be on the same stack. */
static inline bool lies_far_from(const struct open_call *call, uintptr_t frame)
{
	/*
	 * The distance counts from the frame's bottom, since the other stack may be an array in it.
	 */
	uintptr_t bottom = call->frame - (call->site ? call->site->frame_distance : 0);

	return bottom - frame > (64 << 10);
}

/* Needs the masked path. Returns false when out of memory. */
bool context_cache_begin(struct context_cache *contexts);

/* Call it after the fast path has reached `position` by an entry or a tail call. */
KEEPS_REGISTERS void context_cache_activate(struct recorder *recorder, uint64_t position);

KEEPS_REGISTERS void context_cache_deactivate_now(struct recorder *recorder);

static inline void context_cache_deactivate(struct recorder *recorder)
{
	if (recorder->position == POSITION_CACHED)
		context_cache_deactivate_now(recorder);
}

/*
 * Deactivates the cache on the fast or slow path. A child of clone() may share the recorder with a
 * running thread. So a probe that may be such a child's leaves the cache active, fails to commit,
 * and takes the masked path.
 */
static inline void context_cache_deactivate_for(struct recorder *recorder, enum ctrace_hook hook,
						uintptr_t stack)
{
	if (recorder->position != POSITION_CACHED || !recorder->byte_limit)
		return;

	const struct open_call *innermost = recorder_innermost(recorder);

	if (hook != CTRACE_HOOK_ENTER || !innermost->site || innermost->frame == stack ||
	    !lies_far_from(innermost, stack))
		context_cache_deactivate_now(recorder);
}

#endif
