/* The profile by function. Calls are counted on their arcs, which are added up at the end. */
#include "converters/analysis/profile.h"
#include "converters/model/plain_records.h"

enum {
	RECENT_BITS = 14
};

struct function_profile {
	struct profile profile; /* its rows are in the order of run.functions */
	GHashTable *arcs;       /* by caller and callee */
	/* A cache for `arcs`: a table lookup for each call would double the time of a report. */
	struct arc *recent[1 << RECENT_BITS];
};

static guint hash_arc(const void *key)
{
	const struct arc *arc = key;

	return arc->callee->index * 40503 + (arc->caller ? arc->caller->index + 1 : 0);
}

static gboolean same_arc(const void *left, const void *right)
{
	const struct arc *a = left, *b = right;

	return a->caller == b->caller && a->callee == b->callee;
}

static struct row *row_of(struct profile *profile, const struct function *function)
{
	while (profile->rows->len <= function->index)
		profile_add_row(profile, NULL);
	return profile->rows->pdata[function->index];
}

static struct arc *arc_between(struct function_profile *counting, struct row *caller,
			       struct row *callee)
{
	struct arc key = { .caller = caller, .callee = callee };
	struct arc *arc = g_hash_table_lookup(counting->arcs, &key);

	if (!arc) {
		arc = g_memdup2(&key, sizeof key);
		g_hash_table_add(counting->arcs, arc);
		g_ptr_array_add(counting->profile.arcs, arc);
	}
	return arc;
}

static const struct function *caller_of(struct call *call)
{
	return call->depth ? call_parent(call)->function : NULL;
}

static struct arc **recent_arc(struct function_profile *counting, struct call *call)
{
	uint64_t pair = (uintptr_t)call->function + ((uint64_t)(uintptr_t)caller_of(call) << 20);

	return &counting->recent[pair * 0x9e3779b97f4a7c15 >> (64 - RECENT_BITS)];
}

static void count_open(void *item, int change)
{
	struct arc *arc = item;

	arc->open += change;
	arc->callee->open += change;
}

static inline void open_arc(struct profile *profile, struct arc *arc)
{
	recursion_push(&profile->recursion, arc);
	count_open(arc, 1);
}

/* Call it while the call still counts as open. */
__attribute__((noinline)) static void add_waits(struct profile *profile, struct arc *arc,
						const struct call *call)
{
	const struct thread *thread = profile->recursion.thread;

	idle_time_add(&profile->waits, thread, call, false);
	idle_time_add(&arc->waits, thread, call, arc->open == 1);
	idle_time_add(&arc->callee->waits, thread, call, arc->callee->open == 1);
}

__attribute__((always_inline)) static inline void close_arc(struct profile *profile,
							    const struct call *call)
{
	struct arc *arc = recursion_pop(&profile->recursion);
	struct row *row = arc->callee;
	uint64_t calls = call_self(call, MEASURE_CALLS);

	/* Before any store, while the compiler still knows that a plain call has no flags. */
	if (G_UNLIKELY(call->flags & CALL_MEASURED))
		add_waits(profile, arc, call);
	row_add_details(profile, row, call);
	row->total_ns += --row->open ? 0 : call->total_ns;
	arc->total_ns += --arc->open ? 0 : call->total_ns;
	arc->calls += calls;
	arc->self_ns += call->self_ns;
}

/* The rare cases are separate functions, so that the common ones need not save registers. */
__attribute__((noinline)) static void enter_slowly(struct function_profile *counting,
						   struct thread *thread, struct call *call)
{
	struct profile *profile = &counting->profile;
	const struct function *calling = caller_of(call);
	struct arc *arc = arc_between(counting, calling ? row_of(profile, calling) : NULL,
				      row_of(profile, call->function));

	arc->calling = calling;
	arc->called = call->function;
	*recent_arc(counting, call) = arc;
	recursion_prepare(&profile->recursion, thread);
	open_arc(profile, arc);
}

__attribute__((noinline)) static void leave_slowly(struct profile *profile, struct thread *thread,
						   struct call *call)
{
	recursion_prepare(&profile->recursion, thread);
	close_arc(profile, call);
}

static inline void enter(struct consumer *self, struct thread *thread, struct call *call)
{
	struct function_profile *counting = (struct function_profile *)self;
	struct arc *arc = *recent_arc(counting, call);

	if (G_LIKELY(arc && arc->called == call->function && arc->calling == caller_of(call) &&
		     recursion_is_prepared(&counting->profile.recursion, thread)))
		open_arc(&counting->profile, arc);
	else
		enter_slowly(counting, thread, call);
}

__attribute__((always_inline)) static inline void leave(struct consumer *self,
							struct thread *thread, struct call *call)
{
	struct profile *profile = (struct profile *)self;

	if (G_LIKELY(profile->recursion.thread == thread))
		close_arc(profile, call);
	else
		leave_slowly(profile, thread, call);
}

static void take_plain(struct consumer *self, struct plain_records *records)
{
	plain_records_take(records, self, enter, leave);
}

static void add_arc(struct arc *into, struct arc *from)
{
	idle_time_merge(&into->waits, &from->waits);
	into->calls += from->calls;
	into->self_ns += from->self_ns;
	into->total_ns += from->total_ns;
}

static void merge(struct consumer *self, struct consumer *clone, const struct run *shard)
{
	struct profile *into = (struct profile *)self, *from = (struct profile *)clone;

	for (guint i = 0; i < from->rows->len; i++)
		row_merge(row_of(into, shard->functions[i]->merged_into), from->rows->pdata[i]);
	for (guint i = 0; i < from->arcs->len; i++) {
		struct arc *arc = from->arcs->pdata[i];
		struct row *caller = arc->calling ? row_of(into, arc->calling->merged_into) : NULL;

		add_arc(arc_between((struct function_profile *)into, caller,
				    row_of(into, arc->called->merged_into)),
			arc);
	}
	idle_time_merge(&into->waits, &from->waits);
	profile_free(from);
}

static struct row *merged_row(struct profile *profile, const struct row *row)
{
	return row ? row_of(profile, row->function->merged) : NULL;
}

static void merge_arcs(struct function_profile *counting, const struct run *run)
{
	struct profile *profile = &counting->profile;
	g_autoptr(GPtrArray) arcs = profile->arcs;

	profile->arcs = g_ptr_array_new_with_free_func(arc_free);
	g_hash_table_remove_all(counting->arcs);
	for (guint i = 0; i < arcs->len; i++) {
		struct arc *from = arcs->pdata[i];
		struct row *callee = merged_row(profile, from->callee);

		callee->calls += from->calls;
		callee->self_ns += from->self_ns;
		profile->total_ns += from->self_ns;
		/* A play passes through callers in order to reach their callees. */
		if (from->calls || from->total_ns || !run->counted_calls)
			add_arc(arc_between(counting, merged_row(profile, from->caller), callee),
				from);
	}
	for (guint i = 0; i < profile->arcs->len; i++) {
		struct arc *arc = profile->arcs->pdata[i];
		struct waited idle = idle_time_take(&arc->waits);

		arc->self_ns -= idle.self_ns;
		arc->total_ns -= MIN(idle.total_ns, arc->total_ns);
		arc->self_ns = CLAMP((int64_t)arc->self_ns, 0, (int64_t)arc->total_ns);
	}
}

static void finish(struct profile *profile, struct run *run)
{
	struct function_profile *counting = (struct function_profile *)profile;

	for (uint32_t i = 0; i < run->function_count; i++) {
		const struct function *function = run->functions[i];
		struct row *row = row_of(profile, function);

		row->function = function;
		row->calls_estimated = function->calls_estimated;
		row->name = g_strdup(function->name);
		row->short_name = g_strdup(function->short_name);
		if (function->merged != function)
			row_merge(merged_row(profile, row), row);
	}
	merge_arcs(counting, run);
}

static void clear(struct profile *profile)
{
	g_hash_table_unref(((struct function_profile *)profile)->arcs);
}

struct profile *function_profile_new(void)
{
	struct function_profile *counting = g_new0(struct function_profile, 1);

	counting->profile = (struct profile){ .consumer = { .enter = enter,
							    .leave = leave,
							    .take_plain = take_plain,
							    .merge = merge },
					      .recursion.count = count_open,
					      .finish = finish,
					      .clear = clear };
	counting->arcs = g_hash_table_new(hash_arc, same_arc);
	return &counting->profile;
}
