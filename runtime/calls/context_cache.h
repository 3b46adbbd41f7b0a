/*
 * The stacks of open calls that a summarising thread has had before, each as one object.
 *
 * While the recorder is *folded*, its present context stands for all its open calls, and the hooks
 * of summary_hooks_x86_64.c only step from one context to another. Everything else works on the
 * array of open calls, and must unfold first. A folded position fails every commit that has not.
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

/* No depth, and more bytes than any packet has. */
#define POSITION_CACHED (POSITION_ONE_CALL - 1)

/* What the hooks need, in one cache line. */
struct context {
	/* A hook may step here from `from` with this entry probe or tail call point, or with none.
	 */
	uintptr_t probe;
	uintptr_t return_address;
	uintptr_t frame;
	uint32_t from;           /* the lower half of its address */
	uint32_t next_in_bucket; /* in bytes from the first context; always an earlier one */
	/* Programs repeat themselves: this was stepped to next, and spares the hashing. */
	struct context *follower;
	struct context *after_return;
	uint64_t *counter;
	uint32_t path;
	uint32_t path_after_return;
};

/* The rest of it. */
struct context_call {
	struct open_call innermost;
	struct context *caller;
	uint64_t depth;
} __attribute__((aligned(sizeof(struct context))));

/* In the order of their first use, which is also the order in which they come back to the cache. */
struct context_table {
	struct context contexts[MAX_CONTEXTS]; /* the first has no calls */
	struct context_call calls[MAX_CONTEXTS];
	uint32_t buckets[1 << CONTEXT_BUCKET_BITS];
	/* Up to each depth of the array, as far as its calls have CALL_FOLDED. */
	struct context *by_depth[MAX_CACHED_DEPTH];
};

static inline struct context_call *context_call(struct context *context)
{
	return (struct context_call *)((char *)context + offsetof(struct context_table, calls));
}

/* Folded or not. */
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
	/* Not the call's frame itself, in which the other stack may be an array. */
	uintptr_t bottom = call->frame - (call->site ? call->site->frame_distance : 0);

	return bottom - frame > (64 << 10);
}

/* For an exclusive step. Returns false when out of memory. */
bool context_cache_begin(struct context_cache *contexts);

/* After the direct way has taken the recorder to `position`, by an entry or a tail call. */
KEEPS_REGISTERS void context_cache_activate(struct recorder *recorder, uint64_t position);

KEEPS_REGISTERS void context_cache_deactivate_now(struct recorder *recorder);

static inline void context_cache_deactivate(struct recorder *recorder)
{
	if (recorder->position == POSITION_CACHED)
		context_cache_deactivate_now(recorder);
}

/*
 * Outside an exclusive step. A child of clone() may share the recorder with a thread that is
 * running, so a probe that may be such a child's leaves it folded, and ends up exclusive.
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
