#include "converters/analysis/filter/filter_options.h"

#include "common/base/units.h"

void filter_clear(struct filter *filter)
{
	g_clear_pointer(&filter->chosen, chosen_calls_free);
	g_clear_pointer(&filter->inside, g_ptr_array_unref);
	g_clear_pointer(&filter->not_inside, g_ptr_array_unref);
	g_clear_pointer(&filter->groups, g_ptr_array_unref);
	g_clear_pointer(&filter->hidden, g_ptr_array_unref);
	g_clear_pointer(&filter->hidden_files, g_ptr_array_unref);
	g_clear_pointer(&filter->captions, g_ptr_array_unref);
	g_clear_pointer(&filter->flows, g_array_unref);
	g_clear_pointer(&filter->pids, g_array_unref);
	g_clear_pointer(&filter->tids, g_array_unref);
}

bool filter_selects(const struct filter *filter)
{
	return filter->inside || filter->groups || filter->captions || filter->flows ||
	       filter->tids;
}

static bool can_match_nothing(const struct filter *filter)
{
	return filter_selects(filter) || filter->not_inside || filter->pids ||
	       filter->min_duration_ns || filter->has_range;
}

bool filter_keeps_all(const struct filter *filter)
{
	return !can_match_nothing(filter) && !filter->depth && !filter->hidden &&
	       !filter->hidden_files && !filter->hide_static && !filter->hide_system &&
	       !filter->hide_library;
}

static bool allows(const GArray *numbers, uint32_t number)
{
	for (guint i = 0; numbers && i < numbers->len; i++)
		if (g_array_index(numbers, uint32_t, i) == number)
			return true;
	return !numbers;
}

bool filter_keeps_thread(const struct filter *filter, const struct thread *thread)
{
	return allows(filter->pids, thread->process->pid) && allows(filter->tids, thread->tid);
}

struct filter_rule filter_rule_of(const struct filter *filter)
{
	return (struct filter_rule){ filter->depth, (filter->inside ? IN_FUNCTION : 0) |
							    (filter->captions ? IN_CAPTION : 0) |
							    (filter->flows ? IN_FLOW : 0) };
}

unsigned filter_judge(const struct filter *filter, const struct function *function)
{
	uint32_t hidden_flags = (filter->hide_static ? FUNCTION_STATIC : 0) |
				(filter->hide_system ? FUNCTION_SYSTEM | FUNCTION_LIBRARY : 0);
	unsigned verdict = JUDGED;

	if (globs_any(filter->inside, function_matches, function))
		verdict |= IN_FUNCTION;
	if (globs_any(filter->not_inside, function_matches, function))
		verdict |= EXCLUDED;
	if ((filter->groups && !globs_any(filter->groups, function_in_group, function)) ||
	    (filter->hide_library && function->flags & FUNCTION_LIBRARY))
		verdict |= LEFT_OUT_ALWAYS;
	if (function->flags & hidden_flags ||
	    globs_any(filter->hidden, function_matches, function) ||
	    globs_any(filter->hidden_files, function_in_file, function))
		verdict |= HIDDEN;
	return verdict;
}

static int require_each(int (*require)(const struct run *, const char *, struct error *),
			const struct run *run, const GPtrArray *globs, struct error *error)
{
	for (guint i = 0; globs && i < globs->len; i++)
		if (require(run, globs->pdata[i], error) < 0)
			return -1;
	return 0;
}

static int require_ids(const struct run *run, const GArray *ids, bool of_threads,
		       struct error *error)
{
	for (guint i = 0; ids && i < ids->len; i++) {
		uint32_t id = g_array_index(ids, uint32_t, i);
		bool found = false;

		for (uint32_t t = 0; t < run->thread_count; t++)
			found |= id == (of_threads ? run->threads[t]->tid
						   : run->threads[t]->process->pid);
		if (!found)
			return error_set(error, 0,
					 "the trace has no %s %u; 'ctrace info' lists them",
					 of_threads ? "thread" : "process", id);
	}
	return 0;
}

int filter_require_matches(const struct filter *filter, const struct run *run, bool kept_any,
			   struct error *error)
{
	if (require_each(match_require_function, run, filter->inside, error) < 0 ||
	    require_each(match_require_function, run, filter->not_inside, error) < 0 ||
	    require_each(match_require_function, run, filter->hidden, error) < 0 ||
	    require_each(match_require_file, run, filter->hidden_files, error) < 0 ||
	    require_each(match_require_group, run, filter->groups, error) < 0 ||
	    require_ids(run, filter->pids, false, error) < 0 ||
	    require_ids(run, filter->tids, true, error) < 0)
		return -1;
	if (kept_any || !can_match_nothing(filter))
		return 0;
	if (filter->has_range && filter->range_begin_ns >= run->wall_ns)
		return error_set(error, 0, "the range begins after the trace, which lasts %s",
				 units_duration(run->wall_ns).text);
	return error_set(error, 0, "no call in the trace passes the filters");
}
