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

// clang-format off
#define CONTEXTS_INPUTS                                                                            \
	[folded] "i"(POSITION_CACHED), [present] "i"(offsetof(struct recorder, contexts.present)), \
	[array_position] "i"(offsetof(struct recorder, contexts.array_position))

/*
 * Until the last store the shadow stack is still valid, so deactivating only restores the position.
 */
COMMIT commit_activation(struct recorder *recorder, uint64_t from, struct context *context)
{
	__asm__ volatile goto(COMMIT_ARM
		"	cmp %[from], %c[position](%[recorder])\n"
		"	jne %l[moved]\n"
		"	mov %[from], %c[array_position](%[recorder])\n"
		"	movq %[folded], %c[position](%[recorder])\n"
		"	mov %[context], %c[present](%[recorder])\n"
		"2:\n"
		:
		: COMMIT_INPUTS, CONTEXTS_INPUTS, [from] "r"(from), [context] "r"(context)
		: "rax", "rdx", "memory", "cc"
		: moved);
	return true;
moved:
	return false;
}

/*
 * Copies the present context back into the shadow stack, from the first call in which they differ.
 * `array_position` only ever counts calls that are in place, so after an abort it can start again.
 */
COMMIT commit_deactivation(struct recorder *recorder, long rseq_offset)
{
	__asm__ volatile goto(COMMIT_ARM
		"	cmpq %[folded], %c[position](%[recorder])\n"
		"	jne 2f\n"
		"	mov %c[array_position](%[recorder]), %%r8\n"
		"	mov %c[present](%[recorder]), %%rax\n"
		"	test %%rax, %%rax\n"
		"	jz 9f\n"
		"	mov %c[table](%[recorder]), %%r9\n"
		"	mov %%r8, %%rcx\n"
		"	shr $40, %%rcx\n"
		"5:	mov %c[depth](%%rax), %%rdx\n"
		"	test %%edx, %%edx\n"
		"	jz 6f\n"
		"	cmp %%ecx, %%edx\n"
		"	ja 51f\n"
		"	cmp %%rax, %c[by_depth](%%r9, %%rdx, 8)\n"
		"	je 6f\n"
		"51:	mov %c[caller](%%rax), %%rax\n"
		"	jmp 5b\n"
		"6:	shl $24, %%r8\n"
		"	shrd $24, %%rdx, %%r8\n"
		"	mov %%r8, %c[array_position](%[recorder])\n"
		"	mov %c[present](%[recorder]), %%rcx\n"
		"	jmp 8f\n"
		"7:	mov %c[depth](%%rcx), %%rdx\n"
		"	mov %%rcx, %c[by_depth](%%r9, %%rdx, 8)\n"
		"	imul $40, %%rdx, %%rdx\n"
		"	add %c[calls](%[recorder]), %%rdx\n"
		".irp field, 0, 8, 16, 24, 32\n"
		"	mov %c[call] + \\field(%%rcx), %%r10\n"
		"	mov %%r10, \\field(%%rdx)\n"
		".endr\n"
		"	movabs $1 << 40, %%rdx\n"
		"	add %%rdx, %%r8\n"
		"	mov %c[caller](%%rcx), %%rcx\n"
		"8:	cmp %%rcx, %%rax\n"
		"	jne 7b\n"
		"	mov %%r8, %c[array_position](%[recorder])\n"
		"	movq $0, %c[present](%[recorder])\n"
		"9:	mov %%r8, %c[position](%[recorder])\n"
		"2:\n"
		:
		: COMMIT_INPUTS_WITH(rseq_offset), CONTEXTS_INPUTS, [calls] "i"(offsetof(struct recorder, shadow_stack)),
		  [table] "i"(offsetof(struct recorder, contexts.table)),
		  [by_depth] "i"(offsetof(struct context_table, by_depth)),
		  [call] "i"(offsetof(struct context_table, calls[0].innermost)),
		  [caller] "i"(offsetof(struct context_table, calls[0].caller)),
		  [depth] "i"(offsetof(struct context_table, calls[0].depth))
		: "rax", "rcx", "rdx", "r8", "r9", "r10", "memory", "cc"
		: moved);
	return true;
moved:
	return false;
}
// clang-format on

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

/* A signal handler that interrupts this function does not use the cache. */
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
	uint64_t mask = signals_mask();

	commit_deactivation(recorder, (char *)&unregistered - (char *)__builtin_thread_pointer());
	signals_restore(mask);
}
