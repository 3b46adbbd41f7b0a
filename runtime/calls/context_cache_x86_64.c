#include "runtime/calls/context_cache.h"

#include <sys/mman.h>

#include "runtime/calls/commit.h"
#include "runtime/calls/filter.h"
#include "runtime/sys/kernel.h"

#define NO_GENERATION UINT64_MAX

/* Branching recursion may never repeat a stack, so a full table is not emptied at once. */
enum {
	MISSES_BEFORE_FORGETTING = 64 * MAX_CONTEXTS
};

bool context_cache_begin(struct context_cache *contexts)
{
	contexts->generation = NO_GENERATION;
	return contexts->table || (contexts->table = kernel_allocate(sizeof *contexts->table));
}

/* Contexts hold addresses in modules and in the summary, so they last for one generation. */
static void forget(struct context_cache *contexts, uint64_t generation)
{
	struct context *first = contexts->table->contexts;

	/* This fails on memory that the program has locked. */
	if (contexts->count &&
	    kernel_call(SYS_madvise, contexts->table, sizeof *contexts->table, MADV_DONTNEED))
		__builtin_memset(contexts->table, 0, sizeof *contexts->table);
	contexts->last_entered = first->follower = first->after_return = first;
	contexts->count = 1;
	contexts->misses = 0;
	contexts->generation = generation;
}

static bool stands_for(struct context *context, const struct open_call *call)
{
	const struct open_call *own = &context_call(context)->innermost;

	return own->frame == call->frame && own->site == call->site && own->tail == call->tail &&
	       own->return_address == call->return_address &&
	       own->flags == (call->flags | CALL_CACHED);
}

/* `from` is `caller`, or the same call before its tail call. Returns NULL if there is no room. */
static struct context *find_or_add(struct context_cache *contexts, struct context *from,
				   struct context *caller, const struct open_call *call)
{
	struct context_table *table = contexts->table;
	uintptr_t probe = call->tail ? (uintptr_t)call->tail : call->site->key.probe;
	uint32_t hash = probe + call->return_address * 2 + (uintptr_t)from * 8 + call->frame * 4;
	uint32_t *bucket =
		&table->buckets[hash * CONTEXT_HASH_FACTOR >> (32 - CONTEXT_BUCKET_BITS)];
	struct context *context;

	for (uint32_t at = *bucket; at; at = context->next_in_bucket) {
		context = &table->contexts[at / sizeof *context];
		if (context->from == (uint32_t)(uintptr_t)from && stands_for(context, call))
			return context;
	}
	if (contexts->count == MAX_CONTEXTS)
		return NULL;

	struct context *after = caller->frame == call->frame ? caller->after_return : caller;

	context = &table->contexts[contexts->count];
	*context = (struct context){ .probe = call->tail ? probe : 0,
				     .return_address = call->return_address,
				     .frame = call->frame,
				     .from = (uintptr_t)from,
				     .next_in_bucket = *bucket,
				     .follower = table->contexts,
				     .after_return = after,
				     .path = call_path(call),
				     .path_after_return = after->path };
	*context_call(context) =
		(struct context_call){ *call, caller, context_call(caller)->depth + 1 };
	context_call(context)->innermost.flags |= CALL_CACHED;
	*bucket = contexts->count++ * sizeof *context;
	return context;
}

static struct context *context_above(struct context_cache *contexts, struct context *caller,
				     const struct open_call *call)
{
	struct open_call at_first = *call;

	at_first.tail = NULL;

	struct context *context = find_or_add(contexts, caller, caller, &at_first);

	return context && call->tail ? find_or_add(contexts, context, caller, call) : context;
}

/* A call changes only while it is the innermost, and any call above it is then a new one. */
static bool is_cached(const struct context_table *table, const struct open_call *calls,
		      uint32_t depth)
{
	return !depth || (calls[depth].flags & CALL_CACHED && table->by_depth[depth] &&
			  stands_for(table->by_depth[depth], &calls[depth]));
}

static struct context *context_of_array(struct context_cache *contexts, struct open_call *calls,
					uint32_t depth)
{
	struct context_table *table = contexts->table;
	uint32_t known = depth;

	while (!is_cached(table, calls, known))
		known--;

	struct context *context = known ? table->by_depth[known] : table->contexts;

	while (known++ < depth && (context = context_above(contexts, context, &calls[known]))) {
		table->by_depth[known] = context;
		calls[known].flags |= CALL_CACHED;
	}
	return context;
}

/*
 * The hooks do not check where an indirect tail call went. That makes no difference to a summary if
 * the chain's caller would have seen it return.
 */
static bool hooks_can_enter(const struct open_call *call)
{
	if (!(call->site->flags & SITE_TAIL_CALL) || call->site->place->target_hash)
		return true;
	while (call[-1].frame == call->frame)
		call--;
	return call->flags & SITE_WATCHED;
}

static void activate(struct recorder *recorder, uint64_t position)
{
	struct context_cache *contexts = &recorder->contexts;
	struct open_call *calls = recorder->shadow_stack;
	uint32_t depth = position_depth(position);

	if (contexts->generation != recorder->generation ||
	    contexts->misses == MISSES_BEFORE_FORGETTING)
		forget(contexts, recorder->generation);

	bool is_hopeless =
		contexts->count == MAX_CONTEXTS && !is_cached(contexts->table, calls, depth - 1);
	struct context *context = is_hopeless ? NULL : context_of_array(contexts, calls, depth);

	if (!context) {
		contexts->misses++;
	} else if (!context->probe && hooks_can_enter(&calls[depth])) {
		const struct cached_site *site = calls[depth].site;
		uint32_t counted = summary_find(&recorder->summary, call_path(&calls[depth - 1]),
						site->function_id);

		context->counter = &recorder->summary.paths[counted].calls;
		context->probe = site->key.probe;
	}
	/* A signal handler has changed the calls, maybe while they were being read. */
	if (context ? !commit_activation(recorder, position, context)
		    : recorder->position != position)
		contexts->generation = NO_GENERATION;
}

/* A handler that interrupts this leaves the recorder unfolded, and so the contexts unused. */
void context_cache_activate(struct recorder *recorder, uint64_t position)
{
	struct context_cache *contexts = &recorder->contexts;

	if (contexts->is_activating || position_depth(position) >= MAX_CACHED_DEPTH)
		return;
	contexts->is_activating = true;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	if (recorder->position == position)
		activate(recorder, position);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	contexts->is_activating = false;
}

void context_cache_deactivate_now(struct recorder *recorder)
{
	static __thread struct rseq unregistered __attribute__((tls_model("initial-exec")));

	if (commit_deactivation(recorder, process.rseq_offset))
		return;

	/* A debugger that single-steps would abort every try. */
	uint64_t mask = signals_block();

	commit_deactivation(recorder, (char *)&unregistered - (char *)__builtin_thread_pointer());
	signals_restore(mask);
}
