#include "converters/analysis/slowest/slow_causes.h"
#include "converters/writers/calls/call_status.h"
#include "converters/writers/locks/lock_report.h"
#include "converters/writers/slowest/slowest_report.h"

static const char *const reason_names[] = {
	[REASON_ONLY_HERE] = "only_here",
	[REASON_MORE_CALLS] = "more_calls",
	[REASON_SLOWER_CALLS] = "slower_calls",
	[REASON_BLOCKED] = "blocked",
	[REASON_PREEMPTED] = "preempted",
	[REASON_GAPS] = "gaps",
	[REASON_OWN_TIME] = "own_time",
	[REASON_COUNTED] = "counted_calls",
	[REASON_OWN_OR_COUNTED] = "own_time_or_counted_calls",
	[REASON_LONG_CALLS] = "long_calls",
	[REASON_OWN_OR_SHORT] = "own_time_or_short_calls",
};

static void write_kept_call(struct json *json, const struct kept_call *call)
{
	g_autofree char *command = kept_call_export_command(call);

	json_unsigned(json, "total_ns", call->duration_ns);
	json_unsigned(json, "elapsed_ns", call->context->end_ns - call->begin_ns);
	if (call->context->paused_ns)
		json_unsigned(json, "paused_ns", call->context->paused_ns);
	if (call->caption)
		json_text(json, "caption", call->caption);
	json_unsigned(json, "pid", call->thread->process->pid);
	json_unsigned(json, "tid", call->thread->tid);
	json_text(json, "thread", call->thread->name);
	json_unsigned(json, "begin_ns", call->begin_ns);
	json_unsigned(json, "depth", call->context->depth);
	json_begin_array(json, "callers");
	for (const struct function *const *caller = call->context->callers; *caller; caller++)
		json_text(json, NULL, (*caller)->name);
	json_end_array(json);
	call_values_json(json, call->values);
	call_status_json(json, call->flags);
	json_text(json, "export", command);
}

static void write_cause(struct json *json, const struct slow_cause *cause)
{
	json_begin_object(json, NULL);
	json_text(json, "function", cause->slow.function->name);
	json_text(json, "short_name", cause->slow.function->short_name);
	json_unsigned(json, "level", cause->level);
	json_text(json, "reason", reason_names[cause->reason]);
	json_unsigned(json, "extra_ns", slow_cause_extra_ns(cause));
	if (slow_cause_knows_calls(cause)) {
		json_unsigned(json, "calls", cause->slow.calls);
		json_unsigned(json, "median_calls", cause->usual.calls);
	}
	if (cause->reason == REASON_COUNTED)
		json_unsigned(json, "samples", cause->slow.samples);
	if (cause->reason == REASON_GAPS)
		json_unsigned(json, "gaps", cause->slow.gaps);
	if (cause->is_uncertain)
		json_bool(json, "uncertain", true);
	json_end_object(json);
}

static void write_waits(struct json *json, const struct call_waits *waits)
{
	json_begin_object(json, NULL);
	lock_name_json(json, &waits->longest);
	wait_sum_json(json, &waits->sum);
	lock_holder_json(json, waits->explained);
	json_end_object(json);
}

static void write_peers(struct json *json, const struct explanation *explanation)
{
	const struct call_kind *peers = explanation->peers;

	json_begin_object(json, "compared_with");
	if (peers->function)
		json_text(json, "kind", peers->word);
	if (!(explanation->usual->flags & CALL_ORDINARY))
		json_unsigned(json, "calls", peers->durations.count);
	json_unsigned(json, "total_ns", explanation->usual->duration_ns);
	json_end_object(json);
	json_bool(json, "usual", explanation->is_usual);
}

static void write_call(struct json *json, const struct slowest *slowest,
		       const struct kept_call *call)
{
	g_auto(Explanation) explanation = slow_causes_find(slowest, call);
	const GArray *causes = explanation.causes;

	json_line(json);
	json_begin_object(json, NULL);
	json_text(json, "function", call->site->function->name);
	json_text(json, "short_name", call->site->function->short_name);
	write_kept_call(json, call);
	if (explanation.usual)
		write_peers(json, &explanation);
	json_begin_array(json, "findings");
	for (guint i = 0; i < causes->len; i++)
		write_cause(json, &g_array_index(causes, struct slow_cause, i));
	json_end_array(json);
	json_begin_array(json, "locks");
	for (int i = 0; i < KEPT_LOCKS && call->context->waits[i].sum.waits; i++)
		write_waits(json, &call->context->waits[i]);
	json_end_array(json);
	json_end_object(json);
}

static void write_pauses(struct json *json, const struct run *run)
{
	json_unsigned(json, "pauses", run->pause_count);
	json_unsigned(json, "paused_ns", run->paused_ns);
	json_begin_array(json, "longest_pauses");
	for (size_t i = 0; i < MIN(run->pause_count, KEPT_PAUSES); i++) {
		const struct pause *pause = &run->longest_pauses[i];

		json_line(json);
		json_begin_object(json, NULL);
		json_unsigned(json, "paused_ns", pause->duration_ns);
		json_unsigned(json, "begin_ns", pause->begin_ns);
		json_unsigned(json, "pid", pause->thread->process->pid);
		json_unsigned(json, "tid", pause->thread->tid);
		if (pause->function)
			json_text(json, "function", pause->function->name);
		json_end_object(json);
	}
	json_end_array(json);
}

static void write_counts(struct json *json, const struct slowest *slowest)
{
	json_unsigned(json, "calls", slowest_outer_calls(slowest) + slowest->counted_calls);
	if (slowest->calls_estimated)
		json_bool(json, "calls_estimated", true);
	json_unsigned(json, "timed_calls", slowest_outer_calls(slowest));
	json_unsigned(json, "nested_calls", slowest->nested_calls);
	json_unsigned(json, "pieces", slowest->pieces);
}

void slowest_write_json(FILE *out, const struct slowest *slowest, const struct run *run)
{
	g_autofree struct json *json = g_new(struct json, 1);
	const struct histogram *durations = &slowest->kinds.all.durations;
	g_autoptr(GPtrArray) uncertain = slow_causes_uncertain(slowest);

	json_open(json, out);
	json_begin_object(json, NULL);
	json_unsigned(json, "version", 1);
	json_text(json, "function", slowest->glob);
	call_status_json_figures(json, run);
	if (!slowest->lacks_sums)
		write_counts(json, slowest);
	if (run->shows_kept) {
		json_unsigned(json, "kept_calls", slowest->kept_calls);
		json_unsigned(json, "dropped_calls", run->dropped_slow_calls);
	}
	if (slowest_has_spread(slowest)) {
		json_unsigned(json, "min_ns", durations->min);
		json_unsigned(json, "p50_ns", histogram_percentile(durations, 50));
		json_unsigned(json, "p90_ns", histogram_percentile(durations, 90));
		json_unsigned(json, "p99_ns", histogram_percentile(durations, 99));
		json_unsigned(json, "max_ns", durations->max);
	}
	json_begin_array(json, "uncertain_functions");
	for (guint i = 0; i < uncertain->len; i++)
		json_text(json, NULL, ((const struct function *)uncertain->pdata[i])->name);
	json_end_array(json);
	write_pauses(json, run);
	json_begin_array(json, "slowest");
	for (guint i = 0; i < slowest->longest.count; i++)
		write_call(json, slowest, &slowest->longest.calls[i]);
	json_end_array(json);
	json_end_object(json);
	json_close(json);
}
