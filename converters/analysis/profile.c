#include "converters/analysis/profile.h"

#include "common/base/units.h"

const char *const profile_by_names[] = {
	"function", "group", "caption", "file", "line", "thread", NULL,
};

static void free_row(void *data)
{
	struct row *row = data;

	histogram_clear(&row->durations);
	g_clear_pointer(&row->waits, g_hash_table_unref);
	g_free(row->name);
	g_free(row->short_name);
	g_free(row);
}

void arc_free(void *arc)
{
	g_clear_pointer(&((struct arc *)arc)->waits, g_hash_table_unref);
	g_free(arc);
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
	return &clone->consumer;
}

struct profile *profile_new(enum profile_by by)
{
	struct profile *profile = by == BY_FUNCTION ? function_profile_new() : breakdown_new(by);

	profile->consumer.end_thread = end_thread;
	profile->consumer.takes_sums = true;
	profile->consumer.takes_parts = true;
	profile->consumer.needs_streams = by == BY_CAPTION || by == BY_LINE || by == BY_THREAD;
	/* Only the first captions get their own rows, so they must be read in order. */
	profile->consumer.clone = by == BY_CAPTION ? NULL : clone_consumer;
	profile->by = by;
	profile->rows = g_ptr_array_new_with_free_func(free_row);
	profile->arcs = g_ptr_array_new_with_free_func(arc_free);
	return profile;
}

struct row *profile_add_row(struct profile *profile, char *name)
{
	struct row *row = g_new0(struct row, 1);

	row->name = name;
	row->index = profile->rows->len;
	g_ptr_array_add(profile->rows, row);
	return row;
}

void row_add_measured(const struct profile *profile, struct row *row, const struct call *call,
		      bool with_duration)
{
	/* A caption's row keeps its waits. */
	if (with_duration && call_total(call, AMOUNT_WAITED) && profile->by != BY_CAPTION)
		idle_time_add_duration(&row->waits, profile->recursion.thread, call->total_ns);
	else if (with_duration)
		histogram_add(&row->durations, call->total_ns);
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
	idle_time_merge(&into->waits, &from->waits);
	g_clear_pointer(&from->name, g_free);
}

static void number_rows(struct profile *profile)
{
	for (guint i = 0; i < profile->rows->len; i++)
		((struct row *)profile->rows->pdata[i])->index = i;
}

static void leave_out_idle(struct row *row)
{
	idle_time_pass_durations(row->waits, &row->durations);

	struct waited idle = idle_time_take(&row->waits);

	row->self_ns -= idle.self_ns;
	row->total_ns -= MIN(idle.total_ns, row->total_ns);
	row->amounts[MEASURE_BLOCKED] -= idle.self_ns;
}

/* A filter can keep the time that a play takes from a row, and leave out the calls that had it. */
static void settle_row(struct profile *profile, struct row *row)
{
	leave_out_idle(row);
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

/* An instruction takes a few nanoseconds at most, so far more time was spent in uncounted code. */
static void warn_of_uncounted_time(const struct profile *profile, struct run *run)
{
	enum {
		SLOWEST_NS_PER_INSTRUCTION = 20,
		LEAST_PERCENT = 5,
		LEAST_NS = 1000000
	};

	for (guint i = 0; i < profile->rows->len; i++) {
		const struct row *row = profile->rows->pdata[i];

		if (row->self_ns >= MAX(profile->total_ns / 100 * LEAST_PERCENT, LEAST_NS) &&
		    row->self_ns / SLOWEST_NS_PER_INSTRUCTION >
			    (uint64_t)row->amounts[MEASURE_INSTRUCTIONS])
			run_warn(run,
				 "%s has %s of the time but few instructions: libraries, the "
				 "kernel and waiting are not counted",
				 row->label, units_percent(row->self_ns, profile->total_ns).text);
	}
}

void profile_finish(struct profile *profile, struct run *run)
{
	profile->finish(profile, run);

	uint64_t idle_ns = idle_time_take(&profile->waits).self_ns;

	profile->total_ns -= idle_ns;
	idle_time_note(run, idle_ns);
	for (guint i = profile->rows->len; i--;)
		if (!((struct row *)profile->rows->pdata[i])->name)
			g_ptr_array_remove_index_fast(profile->rows, i);
	for (guint i = 0; i < profile->rows->len; i++) {
		struct row *row = profile->rows->pdata[i];

		settle_row(profile, row);
		row->label = run->shows_whole_names && !row->thread ? row->name : row->short_name;
	}
	number_rows(profile);
	if (profile->by == BY_FUNCTION && run->measures & 1U << MEASURE_INSTRUCTIONS)
		warn_of_uncounted_time(profile, run);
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
	g_clear_pointer(&profile->waits, g_hash_table_unref);
	g_ptr_array_unref(profile->rows);
	g_ptr_array_unref(profile->arcs);
	g_free(profile);
}
