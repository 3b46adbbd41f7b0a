#include "converters/analysis/locks/lock_profile.h"

/* The first name that the source has had for an address, where some statements have none. */
struct known_name {
	struct lock_id lock;
	const char *name;
	uint32_t scope;
};

struct instance {
	struct lock_id lock;
	const struct lock_row *row;
};

/* std::lock() is given several locks, and may wait for any. */
static bool is_own_name(const char *name)
{
	return *name && !strstr(name, " or ");
}

static guint hash_row(const void *key)
{
	const struct lock_span *span = key;

	return is_own_name(span->name) ? g_direct_hash(span->name) : lock_id_hash(&span->lock);
}

static gboolean is_same_row(const void *left, const void *right)
{
	const struct lock_span *a = left, *b = right;

	return a->kind == b->kind && a->name == b->name &&
	       (is_own_name(a->name) ? a->scope == b->scope : lock_id_equal(&a->lock, &b->lock));
}

static gboolean is_same_instance(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct instance)) == 0;
}

static struct lock_row *row_of(struct lock_profile *profile, const struct lock_span *span)
{
	struct lock_row *row = g_hash_table_lookup(profile->by_name, span);

	if (!row) {
		row = g_new(struct lock_row, 1);
		*row = (struct lock_row){
			*span, .sites = g_array_new(FALSE, FALSE, sizeof(struct waiting_site)),
			.longest = g_ptr_array_new_with_free_func(lock_wait_free),
			.by_thread = g_hash_table_new(NULL, NULL)
		};
		g_hash_table_add(profile->by_name, row);
		g_ptr_array_add(profile->rows, row);
	}

	struct instance instance = { span->lock, row };

	if (!g_hash_table_contains(profile->seen, &instance))
		row->instances +=
			g_hash_table_add(profile->seen, g_memdup2(&instance, sizeof instance));
	return row;
}

static void add_site(struct lock_row *row, const struct waiting_site *given)
{
	wait_sum_add(&row->sum, &given->sum);
	for (guint i = 0; i < row->sites->len; i++) {
		struct waiting_site *site = &g_array_index(row->sites, struct waiting_site, i);

		if (site->line == given->line && site->file == given->file &&
		    site->function == given->function) {
			wait_sum_add(&site->sum, &given->sum);
			return;
		}
	}
	g_array_append_vals(row->sites, given, 1);
}

static void add_thread(struct lock_row *row, const void *thread, uint64_t wait_ns)
{
	wait_ns += GPOINTER_TO_SIZE(g_hash_table_lookup(row->by_thread, thread));
	g_hash_table_insert(row->by_thread, (void *)thread, GSIZE_TO_POINTER(wait_ns));
}

static guint rank_among(const GPtrArray *longest, uint64_t wait_ns)
{
	guint rank = longest->len;

	while (rank && ((const struct lock_wait *)longest->pdata[rank - 1])->span.wait_ns < wait_ns)
		rank--;
	return rank;
}

static void keep(const struct lock_profile *profile, struct lock_row *row, struct lock_wait *wait)
{
	g_ptr_array_insert(row->longest, rank_among(row->longest, wait->span.wait_ns), wait);
	g_ptr_array_set_size(row->longest, MIN(row->longest->len, profile->longest_limit));
}

static void add_wait(struct lock_profile *profile, const struct thread *thread,
		     const struct call *call, const struct lock_step *step)
{
	struct lock_span span = lock_span_of(thread, call, step);
	struct lock_row *row = row_of(profile, &span);
	const struct call *caller = lock_step_caller(step, call);

	add_site(row, &(struct waiting_site){
			      g_intern_string(caller ? caller->function->name : ""),
			      g_intern_string(caller ? caller->function->brief_name : ""),
			      step->event.file,
			      step->event.fields.line,
			      { 1, span.wait_ns, span.wait_ns } });
	add_thread(row, thread, span.wait_ns);
	if (rank_among(row->longest, span.wait_ns) < profile->longest_limit)
		keep(profile, row, lock_wait_new(&span, lock_party_of(thread, call, step)));
}

void lock_profile_add(struct lock_profile *profile, const struct thread *thread,
		      const struct call *call, const struct lock_step *steps, uint32_t count)
{
	profile->has_library_calls |= call->function->flags & FUNCTION_LIBRARY;
	for (const struct lock_step *step = steps; step < steps + count; step++) {
		struct known_name known = { lock_id_of(thread, step->event.fields.address),
					    step->event.name, step->event.fields.scope };

		if (is_own_name(known.name) && !g_hash_table_contains(profile->names, &known))
			g_hash_table_add(profile->names, g_memdup2(&known, sizeof known));
		if (step->event.fields.action == LOCK_WAITS)
			add_wait(profile, thread, call, step);
	}
}

static void leave(struct consumer *consumer, struct thread *thread, struct call *call)
{
	struct lock_calls *calls = thread->data;

	lock_profile_add((struct lock_profile *)consumer, thread, call, calls->steps,
			 lock_calls_end(calls, call));
}

static void take_extension(struct consumer *consumer, struct thread *thread,
			   const struct extension *extension)
{
	(void)consumer;
	lock_calls_take(thread->data, extension);
}

static void begin_thread(struct consumer *consumer, struct thread *thread)
{
	(void)consumer;
	thread->data = g_new0(struct lock_calls, 1);
}

static void end_thread(struct consumer *consumer, struct thread *thread)
{
	(void)consumer;
	g_clear_pointer(&thread->data, g_free);
}

static void free_row(void *data)
{
	struct lock_row *row = data;

	g_array_unref(row->sites);
	g_ptr_array_unref(row->longest);
	g_hash_table_unref(row->by_thread);
	g_free(row);
}

struct lock_profile *lock_profile_new(uint32_t longest_limit)
{
	struct lock_profile *profile = g_new(struct lock_profile, 1);

	*profile = (struct lock_profile){
		.consumer = { .begin_thread = begin_thread,
			      .leave = leave,
			      .extension = take_extension,
			      .end_thread = end_thread },
		.longest_limit = longest_limit,
		.rows = g_ptr_array_new_with_free_func(free_row),
		.idle_rows = g_ptr_array_new_with_free_func(free_row),
		.by_name = g_hash_table_new(hash_row, is_same_row),
		.names = g_hash_table_new_full(lock_id_hash, lock_id_equal, g_free, NULL),
		.seen = g_hash_table_new_full(lock_id_hash, is_same_instance, g_free, NULL),
	};
	return profile;
}

/* Moves a row without a name of its own into the row that has its lock's name. */
static bool adopt_name(struct lock_profile *profile, struct lock_row *row)
{
	const struct known_name *known = g_hash_table_lookup(profile->names, &row->like.lock);
	struct lock_span named = row->like;

	/* Other locks may have had the same address at other times. */
	if (!known || is_own_name(named.name) || !(known->scope || strstr(named.name, known->name)))
		return false;
	named.name = known->name;
	named.scope = known->scope;

	struct lock_row *into = row_of(profile, &named);
	GHashTableIter each;

	g_hash_table_iter_init(&each, row->by_thread);
	for (void *thread, *wait_ns; g_hash_table_iter_next(&each, &thread, &wait_ns);)
		add_thread(into, thread, GPOINTER_TO_SIZE(wait_ns));
	for (guint i = 0; i < row->sites->len; i++)
		add_site(into, &g_array_index(row->sites, struct waiting_site, i));
	while (row->longest->len) {
		struct lock_wait *wait = g_ptr_array_steal_index(row->longest, 0);

		wait->span.name = named.name;
		keep(profile, into, wait);
	}
	g_hash_table_remove(profile->by_name, row);
	return true;
}

static int compare_sums(const struct wait_sum *a, const struct wait_sum *b)
{
	return (a->wait_ns < b->wait_ns) - (a->wait_ns > b->wait_ns);
}

static int compare_rows(const void *a, const void *b)
{
	return compare_sums(&(*(struct lock_row *const *)a)->sum,
			    &(*(struct lock_row *const *)b)->sum);
}

static int compare_sites(const void *a, const void *b)
{
	return compare_sums(&((const struct waiting_site *)a)->sum,
			    &((const struct waiting_site *)b)->sum);
}

void lock_profile_finish(struct lock_profile *profile)
{
	for (guint i = profile->rows->len; i--;)
		if (adopt_name(profile, profile->rows->pdata[i]))
			g_ptr_array_remove_index_fast(profile->rows, i);
	g_ptr_array_sort(profile->rows, compare_rows);
	for (guint i = 0; i < profile->rows->len; i++)
		g_array_sort(((struct lock_row *)profile->rows->pdata[i])->sites, compare_sites);
}

static bool is_idle(const struct lock_row *row)
{
	uint64_t busy_ns = 0;
	GHashTableIter each;

	g_hash_table_iter_init(&each, row->by_thread);
	for (void *thread, *wait_ns; g_hash_table_iter_next(&each, &thread, &wait_ns);)
		busy_ns += ((struct thread *)thread)->idle_threads ? 0 : GPOINTER_TO_SIZE(wait_ns);
	return !lock_kind_is_held(row->like.kind) && busy_ns < row->sum.wait_ns / 100;
}

void lock_profile_gather_idle(struct lock_profile *profile)
{
	for (guint i = profile->rows->len; i--;)
		if (is_idle(profile->rows->pdata[i]))
			g_ptr_array_insert(profile->idle_rows, 0,
					   g_ptr_array_steal_index(profile->rows, i));
}

GPtrArray *lock_profile_longest(const struct lock_profile *profile, uint32_t top)
{
	GPtrArray *waits = g_ptr_array_new();

	for (guint i = 0; i < MIN(top, profile->rows->len); i++)
		g_ptr_array_extend(waits, ((struct lock_row *)profile->rows->pdata[i])->longest,
				   NULL, NULL);
	return waits;
}

void lock_profile_free(struct lock_profile *profile)
{
	g_hash_table_unref(profile->by_name);
	g_hash_table_unref(profile->names);
	g_hash_table_unref(profile->seen);
	g_ptr_array_unref(profile->rows);
	g_ptr_array_unref(profile->idle_rows);
	g_free(profile);
}
