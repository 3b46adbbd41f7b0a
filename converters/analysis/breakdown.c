/* The profile by group, caption, file, line or thread. */
#include "converters/analysis/profile.h"
#include "converters/threads/thread_label.h"

/* Captions can differ from call to call, and memory must not grow with the calls. */
enum {
	MAX_CAPTION_ROWS = 100000
};

struct breakdown {
	struct profile profile;
	/* A call counts in a list of rows: one for each group, or else a single one. */
	GHashTable *by_key;   /* lists of one row each */
	GPtrArray *by_number; /* lists or NULL, by the index of a site or thread */
	GPtrArray *other_captions;
	GHashTable *captioned; /* the functions that have had a caption */
	bool captions_have_counted_callees;
};

/* Finds or makes the row with this key, as a list of one. A new row is named after its key. */
static GPtrArray *keyed_rows(struct breakdown *breakdown, const char *key)
{
	GPtrArray *rows = g_hash_table_lookup(breakdown->by_key, key);

	if (!rows) {
		rows = g_ptr_array_sized_new(1);
		g_ptr_array_add(rows, profile_add_row(&breakdown->profile, g_strdup(key)));
		g_hash_table_insert(breakdown->by_key, g_strdup(key), rows);
	}
	return rows;
}

static GPtrArray *caption_rows(struct breakdown *breakdown, const struct call *call)
{
	char buffer[CAPTION_TEXT_BYTES];
	const char *caption = call_caption(call, buffer);

	if (!caption)
		return NULL;
	if (breakdown->profile.rows->len < MAX_CAPTION_ROWS ||
	    g_hash_table_contains(breakdown->by_key, caption))
		return keyed_rows(breakdown, caption);
	return breakdown->other_captions = keyed_rows(breakdown, "(other captions)");
}

static struct row *thread_row(struct breakdown *breakdown, const struct thread *thread)
{
	g_autofree char *key = g_strdup_printf("%u", thread->index);
	struct row *row = keyed_rows(breakdown, key)->pdata[0];

	row->thread = thread;
	return row;
}

/* Keyed by the file's path, since the name to show is known only after reading. */
static struct row *file_row(struct breakdown *breakdown, const struct function *function)
{
	struct row *row = keyed_rows(breakdown, function->path)->pdata[0];

	row->in_file = function;
	return row;
}

/* Several sites can share a row, since sites also differ in flags such as being a tail call. */
static struct row *line_row(struct breakdown *breakdown, const struct site *site)
{
	g_autofree char *key =
		g_strdup_printf("%u %u %s", site->function->index, site->line, site->path);
	struct row *row = keyed_rows(breakdown, key)->pdata[0];

	row->site = site;
	return row;
}

static char **groups_of(const struct function *function)
{
	return g_strsplit(*function->groups ? function->groups : "(no group)", ",", 0);
}

static GPtrArray *make_rows(struct breakdown *breakdown, const struct thread *thread,
			    const struct site *site)
{
	const struct function *function = site->function;
	enum profile_by by = breakdown->profile.by;
	GPtrArray *rows = g_ptr_array_new();

	if (by == BY_GROUP) {
		g_auto(GStrv) groups = groups_of(function);

		for (char **group = groups; *group; group++)
			if (!g_strv_contains((const char *const *)group + 1, *group))
				g_ptr_array_extend(rows, keyed_rows(breakdown, *group), NULL, NULL);
	} else if (by == BY_FILE) {
		g_ptr_array_add(rows, file_row(breakdown, function));
	} else {
		g_ptr_array_add(rows, by == BY_THREAD ? thread_row(breakdown, thread)
						      : line_row(breakdown, site));
	}
	return rows;
}

static GPtrArray *rows_of(struct breakdown *breakdown, const struct thread *thread,
			  const struct call *call)
{
	GPtrArray *known = breakdown->by_number;
	uint32_t number = breakdown->profile.by == BY_THREAD ? thread->index : call->site->index;

	if (number >= known->len)
		g_ptr_array_set_size(known, number + 1);
	if (!known->pdata[number])
		known->pdata[number] = make_rows(breakdown, thread, call->site);
	return known->pdata[number];
}

static void count_open(void *item, int change)
{
	const GPtrArray *rows = item;

	for (guint i = 0; rows && i < rows->len; i++)
		((struct row *)rows->pdata[i])->open += change;
}

static void enter(struct consumer *self, struct thread *thread, struct call *call)
{
	struct breakdown *breakdown = (struct breakdown *)self;
	GPtrArray *rows = rows_of(breakdown, thread, call);

	recursion_prepare(&breakdown->profile.recursion, thread);
	recursion_push(&breakdown->profile.recursion, rows);
	count_open(rows, 1);
}

static void leave(struct consumer *self, struct thread *thread, struct call *call)
{
	struct profile *profile = (struct profile *)self;

	recursion_prepare(&profile->recursion, thread);

	const GPtrArray *rows = recursion_pop(&profile->recursion);

	profile->total_ns += call->self_ns;
	if (call->flags & CALL_MEASURED)
		idle_time_add(&profile->waits, thread, call, false);
	for (guint i = 0; rows && i < rows->len; i++) {
		struct row *row = rows->pdata[i];

		if (call->flags & CALL_MEASURED)
			idle_time_add(&row->waits, thread, call, row->open == 1);
		row->calls += call_self(call, MEASURE_CALLS);
		row->self_ns += call->self_ns;
		row->total_ns += --row->open ? 0 : call->total_ns;
		row_add_details(profile, row, call);
	}
}

/*
 * A caption is known only when its call ends, so open calls cannot be counted by row. Instead each
 * has a table, or NULL: for each row, the time that the calls inside it have added.
 */
static void count_nothing(void *item, int change)
{
	(void)item, (void)change;
}

static void enter_caption(struct consumer *self, struct thread *thread, struct call *call)
{
	struct profile *profile = (struct profile *)self;

	(void)call;
	recursion_prepare(&profile->recursion, thread);
	recursion_push(&profile->recursion, NULL);
}

static uint64_t *time_in(GHashTable **times, struct row *row)
{
	if (!*times)
		*times = g_hash_table_new_full(NULL, NULL, NULL, g_free);

	uint64_t *time_ns = g_hash_table_lookup(*times, row);

	if (!time_ns)
		g_hash_table_insert(*times, row, time_ns = g_new0(uint64_t, 1));
	return time_ns;
}

/* Adds the smaller table to the larger, which it returns. */
static GHashTable *join_times(GHashTable *one, GHashTable *other)
{
	GHashTableIter each;
	void *row, *time_ns;

	if (!one || !other)
		return one ?: other;

	bool is_larger = g_hash_table_size(one) > g_hash_table_size(other);
	GHashTable *larger = is_larger ? one : other;
	g_autoptr(GHashTable) smaller = is_larger ? other : one;

	g_hash_table_iter_init(&each, smaller);
	while (g_hash_table_iter_next(&each, &row, &time_ns))
		*time_in(&larger, row) += *(uint64_t *)time_ns;
	return larger;
}

static void leave_caption(struct consumer *self, struct thread *thread, struct call *call)
{
	struct breakdown *breakdown = (struct breakdown *)self;
	struct profile *profile = &breakdown->profile;
	const GPtrArray *rows = caption_rows(breakdown, call);

	recursion_prepare(&profile->recursion, thread);

	GHashTable *inside = recursion_pop(&profile->recursion);
	GHashTable *around = call->depth ? recursion_pop(&profile->recursion) : NULL;

	profile->total_ns += call->self_ns;
	if (!rows && call->flags & CALL_MEASURED)
		idle_time_add(&profile->waits, thread, call, false);
	/* A play has no captions, so it cannot take this time from their rows. */
	if (call->flags & CALL_ESTIMATED && call->count && call->depth &&
	    (*call_parent(call)->function->caption_template ||
	     g_hash_table_contains(breakdown->captioned, call_parent(call)->function)))
		breakdown->captions_have_counted_callees = true;

	struct row *row = rows ? rows->pdata[0] : NULL;
	const uint64_t *inside_ns = row && inside ? g_hash_table_lookup(inside, row) : NULL;
	uint64_t added_ns = call->total_ns - (inside_ns ? *inside_ns : 0);

	around = join_times(around, inside);
	if (row) {
		g_hash_table_add(breakdown->captioned, call->function);
		*time_in(&around, row) += added_ns;
		row->calls += call_self(call, MEASURE_CALLS);
		row->self_ns += call->self_ns;
		row->total_ns += added_ns;
		row_add_details(profile, row, call);
	}
	if (call->depth)
		recursion_push(&profile->recursion, around);
	else if (around)
		g_hash_table_unref(around);
}

static struct row *row_merged_into(struct breakdown *into, const struct row *row)
{
	if (row->thread)
		return thread_row(into, row->thread->merged_into);
	if (row->in_file)
		return file_row(into, row->in_file->merged_into);
	if (row->site)
		return line_row(into, row->site->merged_into);
	return keyed_rows(into, row->name)->pdata[0];
}

static void merge(struct consumer *self, struct consumer *clone, const struct run *shard)
{
	struct breakdown *into = (struct breakdown *)self;
	struct profile *from = (struct profile *)clone;

	(void)shard;
	for (guint i = 0; i < from->rows->len; i++)
		row_merge(row_merged_into(into, from->rows->pdata[i]), from->rows->pdata[i]);
	into->profile.total_ns += from->total_ns;
	idle_time_merge(&into->profile.waits, &from->waits);
	profile_free(from);
}

/* The name to show. That of a thread, a line or a file is known only after reading. */
static char *final_name(const struct row *row, bool is_short)
{
	const struct thread *thread = row->thread;
	const struct site *site = row->site;

	if (thread)
		return g_strdup_printf("%s (pid %u, tid %u)",
				       is_short        ? thread_label(thread)
				       : *thread->name ? thread->name
						       : thread->process->program,
				       thread->process->pid, thread->tid);
	if (site) {
		const struct function *function = site->function->merged;
		const char *name = is_short ? function->short_name : function->name;

		return *site->file ? g_strdup_printf("%s (%s:%u)", name, site->file, site->line)
				   : g_strdup_printf("%s (no call site)", name);
	}
	if (row->in_file && row->in_file->flags & FUNCTION_LIBRARY)
		return g_strdup("(libraries)");
	return g_strdup(row->in_file ? row->in_file->file : row->name);
}

/*
 * Merges the row into an earlier one for the same line or file of another build, if there is one.
 */
static void join_builds(struct row *row, GHashTable *earlier)
{
	const struct site *site = row->site;
	char *key = site ? g_strdup_printf("%u %u %s", site->function->merged->index, site->line,
					   site->file)
			 : g_strdup(row->name);
	struct row *same = g_hash_table_lookup(earlier, key);

	if (same)
		row_merge(same, row);
	g_hash_table_insert(earlier, key, same ? same : row);
}

static void gather_idle_threads(const struct profile *profile, const struct run *run)
{
	struct row *first = NULL;

	for (guint i = 0; i < profile->rows->len; i++) {
		struct row *row = profile->rows->pdata[i];

		if (!row->name || !row->thread->idle_threads)
			continue;
		if (first) {
			row_merge(first, row);
			continue;
		}
		first = row;
		g_free(row->short_name);
		row->short_name = idle_threads_describe(run, NULL);
	}
}

static void free_list(void *rows)
{
	if (rows)
		g_ptr_array_unref(rows);
}

static bool has_function(const struct profile *profile, const struct row *row,
			 const struct function *function)
{
	if (row->site)
		return row->site->function->merged == function->merged;
	if (row->in_file)
		return strcmp(row->in_file->file, function->file) == 0;
	if (row->thread)
		return row->thread->counted_calls;
	if (profile->by == BY_CAPTION)
		return false;

	g_auto(GStrv) groups = groups_of(function);

	return g_strv_contains((const char *const *)groups, row->name);
}

static void mark_estimates(const struct profile *profile, const struct function *function)
{
	for (guint i = 0; i < profile->rows->len; i++) {
		struct row *row = profile->rows->pdata[i];

		if (row->name && !row->calls_estimated)
			row->calls_estimated = has_function(profile, row, function);
	}
}

static void finish(struct profile *profile, struct run *run)
{
	struct breakdown *breakdown = (struct breakdown *)profile;
	g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (guint i = 0; i < profile->rows->len; i++) {
		struct row *row = profile->rows->pdata[i];
		char *name = final_name(row, false);

		row->short_name = final_name(row, true);
		g_free(row->name);
		row->name = name;
		/* A play passes through callers in order to reach their callees. */
		if (run->counted_calls && !row->calls && !row->total_ns && !row->self_ns)
			g_clear_pointer(&row->name, g_free);
		else if (row->site || row->in_file)
			join_builds(row, named);
	}
	if (run->gathers_idle && profile->by == BY_THREAD)
		gather_idle_threads(profile, run);
	for (uint32_t i = 0; i < run->function_count; i++)
		if (run->functions[i]->merged->calls_estimated)
			mark_estimates(profile, run->functions[i]);
	if (breakdown->captions_have_counted_callees)
		run_warn(run, "a caption's self time includes its counted callees; 'ctrace record "
			      "--every-call' tells them apart");
	if (breakdown->other_captions)
		run_warn(run, "the captions after the first %d share the row '(other captions)'",
			 MAX_CAPTION_ROWS);
	if (profile->by == BY_CAPTION && !profile->rows->len)
		run_warn(run, "no call has a caption; @ProfileCaption gives a function one");
}

static void clear(struct profile *profile)
{
	struct breakdown *breakdown = (struct breakdown *)profile;

	g_hash_table_unref(breakdown->by_key);
	g_ptr_array_unref(breakdown->by_number);
	g_hash_table_unref(breakdown->captioned);
}

struct profile *breakdown_new(enum profile_by by)
{
	struct breakdown *breakdown = g_new0(struct breakdown, 1);

	breakdown->profile =
		(struct profile){ .consumer = { .enter = enter, .leave = leave, .merge = merge },
				  .recursion.count = count_open,
				  .finish = finish,
				  .clear = clear };
	if (by == BY_CAPTION) {
		breakdown->profile.consumer =
			(struct consumer){ .enter = enter_caption, .leave = leave_caption };
		breakdown->profile.recursion.count = count_nothing;
	}
	breakdown->captioned = g_hash_table_new(NULL, NULL);
	breakdown->by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_list);
	breakdown->by_number = g_ptr_array_new_with_free_func(free_list);
	return &breakdown->profile;
}
