#include "converters/analysis/profile.h"

const char *const profile_by_names[] = {
	"function", "group", "caption", "file", "line", "thread", NULL,
};

static void free_row(void *data)
{
	struct row *row = data;

	histogram_clear(&row->durations);
	longest_calls_clear(&row->longest);
	g_free(row->name);
	g_free(row);
}

static void end_thread(struct consumer *self, struct thread *thread)
{
	recursion_end_thread(&((struct profile *)self)->recursion, thread);
}

static struct consumer *clone_consumer(const struct consumer *self)
{
	const struct profile *original = (const struct profile *)self;
	struct profile *clone = profile_new(original->by);

	clone->skips_durations = original->skips_durations;
	if (original->longest_limit)
		profile_keep_longest(clone, original->longest_limit);
	return &clone->consumer;
}

struct profile *profile_new(enum profile_by by)
{
	struct profile *profile = by == BY_FUNCTION ? function_profile_new() : breakdown_new(by);

	profile->consumer.end_thread = end_thread;
	profile->consumer.takes_sums = true;
	profile->consumer.needs_streams = by == BY_CAPTION || by == BY_LINE || by == BY_THREAD;
	/* Only the first captions get their own rows, so they must be read in order. */
	profile->consumer.clone = by == BY_CAPTION ? NULL : clone_consumer;
	profile->by = by;
	profile->rows = g_ptr_array_new_with_free_func(free_row);
	profile->arcs = g_ptr_array_new_with_free_func(g_free);
	return profile;
}

struct row *profile_add_row(struct profile *profile, char *name)
{
	struct row *row = g_new0(struct row, 1);

	row->longest.limit = profile->longest_limit;
	row->name = name;
	row->index = profile->rows->len;
	g_ptr_array_add(profile->rows, row);
	return row;
}

void row_add_amounts(struct row *row, const struct call *call)
{
	for (int i = 0; i < MEASURE_COUNT; i++)
		row->amounts[i] += call->amounts->own[i];
}

void row_add_summed_durations(struct row *row, const struct call *call)
{
	if (call->flags & CALL_SPREAD)
		histogram_merge(&row->durations, call->durations);
	else
		row->lacks_durations |= call->count > 0;
}

void row_merge(struct row *into, struct row *from)
{
	into->calls += from->calls;
	into->untimed_calls += from->untimed_calls;
	into->has_untimed |= from->has_untimed;
	into->lacks_durations |= from->lacks_durations;
	into->self_ns += from->self_ns;
	into->total_ns += from->total_ns;
	for (int i = 0; i < MEASURE_COUNT; i++)
		into->amounts[i] += from->amounts[i];
	histogram_merge(&into->durations, &from->durations);
	longest_calls_merge(&into->longest, &from->longest);
	g_clear_pointer(&from->name, g_free);
}

static void number_rows(struct profile *profile)
{
	for (guint i = 0; i < profile->rows->len; i++)
		((struct row *)profile->rows->pdata[i])->index = i;
}

/* A filter can keep the time that a play takes from a row, and leave out the calls that had it. */
static void settle_row(struct profile *profile, struct row *row)
{
	if ((int64_t)row->self_ns < 0) {
		profile->total_ns -= row->self_ns;
		row->self_ns = 0;
	}
	FOR_EACH_CHARGED_MEASURE (measure, CPU_MEASURES)
		row->amounts[measure] = MAX(row->amounts[measure], 0);
	row->has_untimed |= row->calls_estimated;
	if (row->has_untimed || row->lacks_durations)
		histogram_clear(&row->durations);
}

void profile_finish(struct profile *profile, struct run *run)
{
	profile->finish(profile, run);
	for (guint i = profile->rows->len; i--;)
		if (!((struct row *)profile->rows->pdata[i])->name)
			g_ptr_array_remove_index_fast(profile->rows, i);
	for (guint i = 0; i < profile->rows->len; i++)
		settle_row(profile, profile->rows->pdata[i]);
	number_rows(profile);
}

void profile_sort(struct profile *profile, GCompareDataFunc compare, void *data)
{
	g_ptr_array_sort_with_data(profile->rows, compare, data);
	number_rows(profile);
}

void profile_free(struct profile *profile)
{
	profile->clear(profile);
	recursion_clear(&profile->recursion);
	g_ptr_array_unref(profile->rows);
	g_ptr_array_unref(profile->arcs);
	g_free(profile);
}
