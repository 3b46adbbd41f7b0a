#include "converters/analysis/locks/lock_holders.h"

enum {
	MAX_CHAIN = 3 /* each link takes a reading */
};

struct holder_search {
	struct consumer consumer;
	GHashTable *waits; /* by lock, an array of those that are asked about */
	uint64_t least_ns; /* a shorter wait is the cause of none of them */
};

struct searched_thread {
	struct lock_calls calls;
	/* Its own earlier waits. Each is longer than all that came after it. */
	GPtrArray *own_waits;
};

static void begin_thread(struct consumer *consumer, struct thread *thread)
{
	struct searched_thread *state = g_new0(struct searched_thread, 1);

	(void)consumer;
	state->own_waits = g_ptr_array_new_with_free_func(lock_wait_free);
	thread->data = state;
}

static void end_thread(struct consumer *consumer, struct thread *thread)
{
	struct searched_thread *state = g_steal_pointer(&thread->data);

	(void)consumer;
	g_ptr_array_unref(state->own_waits);
	g_free(state);
}

static void take_extension(struct consumer *consumer, struct thread *thread,
			   const struct extension *extension)
{
	(void)consumer;
	lock_calls_take(&((struct searched_thread *)thread->data)->calls, extension);
}

static void note_own_wait(struct thread *thread, const struct call *call,
			  const struct lock_step *step)
{
	GPtrArray *waits = ((struct searched_thread *)thread->data)->own_waits;
	struct lock_span span = lock_span_of(thread, call, step);

	while (waits->len &&
	       ((struct lock_wait *)waits->pdata[waits->len - 1])->span.wait_ns <= span.wait_ns)
		g_ptr_array_set_size(waits, waits->len - 1);
	g_ptr_array_add(waits, lock_wait_new(&span, lock_party_of(thread, call, step)));
}

/* A copy of the wait that has taken over half of the time from `begin_ns` to `end_ns`, or NULL. */
static struct lock_wait *cause_between(const GPtrArray *waits, uint64_t begin_ns, uint64_t end_ns)
{
	for (guint i = 0; i < waits->len; i++) {
		const struct lock_wait *wait = waits->pdata[i];
		struct lock_party waiter = wait->waiter;

		if (wait->span.end_ns >
		    MAX(wait->span.begin_ns, begin_ns) + (end_ns - begin_ns) / 2) {
			waiter.caption = g_strdup(waiter.caption);
			return lock_wait_new(&wait->span, waiter);
		}
	}
	return NULL;
}

/*
 * Several threads may hold a lock in turn, and the one with the longest turn is to blame. A waiter
 * for a condition was woken by the first broadcast, or else most likely by the last signal.
 */
static bool explains_better(const struct lock_wait *wait, const struct lock_step *release,
			    uint64_t held_ns)
{
	bool is_broadcast = release->event.fields.action == LOCK_WAKES_ALL;

	if (lock_kind_is_held(wait->span.kind))
		return held_ns >= wait->held_ns;
	if (wait->was_broadcast)
		return is_broadcast && release->time_ns < wait->released_ns;
	return is_broadcast || release->time_ns >= wait->released_ns;
}

static void consider(struct lock_wait *wait, const struct thread *thread, const struct call *call,
		     const struct lock_step *release)
{
	const struct searched_thread *state = thread->data;
	uint64_t held_ns = release->time_ns - wait->span.begin_ns;

	if (release->time_ns < wait->span.begin_ns || release->time_ns > wait->span.end_ns ||
	    thread->tid == wait->waiter.tid)
		return;
	wait->releases++;
	if (lock_kind_is_held(wait->span.kind))
		held_ns = MIN(held_ns, release->event.fields.since_ns);
	if (!explains_better(wait, release, held_ns))
		return;
	g_free(wait->holder.caption);
	lock_wait_free(wait->cause);
	wait->holder = lock_party_of(thread, call, release);
	wait->released_ns = release->time_ns;
	wait->held_ns = held_ns;
	wait->was_broadcast = release->event.fields.action == LOCK_WAKES_ALL;
	wait->cause = held_ns > wait->span.wait_ns / 2
			      ? cause_between(state->own_waits, release->time_ns - held_ns,
					      release->time_ns)
			      : NULL;
}

static void leave(struct consumer *consumer, struct thread *thread, struct call *call)
{
	struct holder_search *search = (struct holder_search *)consumer;
	struct lock_calls *calls = &((struct searched_thread *)thread->data)->calls;
	uint32_t count = lock_calls_end(calls, call);

	for (const struct lock_step *step = calls->steps; step < calls->steps + count; step++) {
		struct lock_id lock = lock_id_of(thread, step->event.fields.address);
		const GPtrArray *waits = g_hash_table_lookup(search->waits, &lock);

		if (step->event.fields.action == LOCK_WAITS && call->total_ns >= search->least_ns)
			note_own_wait(thread, call, step);
		for (guint i = 0;
		     step->event.fields.action != LOCK_WAITS && waits && i < waits->len; i++)
			consider(waits->pdata[i], thread, call, step);
	}
}

static int search_once(const GPtrArray *waits, trace_rereader *read, void *context)
{
	g_autoptr(GHashTable) by_lock = g_hash_table_new_full(lock_id_hash, lock_id_equal, NULL,
							      (GDestroyNotify)g_ptr_array_unref);
	struct holder_search search = { { .begin_thread = begin_thread,
					  .leave = leave,
					  .extension = take_extension,
					  .end_thread = end_thread,
					  .takes_kept = true },
					by_lock,
					UINT64_MAX };

	for (guint i = 0; i < waits->len; i++) {
		struct lock_wait *wait = waits->pdata[i];
		GPtrArray *same = g_hash_table_lookup(by_lock, &wait->span.lock);

		if (!same)
			g_hash_table_insert(by_lock, &wait->span.lock, same = g_ptr_array_new());
		g_ptr_array_add(same, wait);
		wait->holder.tid = wait->span.owner;
		search.least_ns = MIN(search.least_ns, wait->span.wait_ns / 4);
	}
	return read(context, &search.consumer);
}

int lock_holders_find(const GPtrArray *waits, trace_rereader *read, void *context)
{
	g_autoptr(GPtrArray) asked = g_ptr_array_new();

	g_ptr_array_extend(asked, (GPtrArray *)waits, NULL, NULL);
	for (int link = 1; link <= MAX_CHAIN && asked->len; link++) {
		if (search_once(asked, read, context) < 0)
			return -1;
		for (guint i = asked->len; i--;) {
			struct lock_wait *wait = asked->pdata[i];

			if (link == MAX_CHAIN)
				g_clear_pointer(&wait->cause, lock_wait_free);
			if (!(asked->pdata[i] = wait->cause))
				g_ptr_array_remove_index_fast(asked, i);
		}
	}
	return 0;
}
