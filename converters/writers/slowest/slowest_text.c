#include <inttypes.h>

#include "common/base/ansi.h"
#include "converters/analysis/slowest/slow_causes.h"
#include "converters/writers/calls/call_status.h"
#include "converters/writers/labels.h"
#include "converters/writers/locks/lock_report.h"
#include "converters/writers/slowest/slowest_report.h"

#define INDENT "      "

enum {
	PAUSES_SHOWN = 3,
	NEGLIGIBLE_DIVISOR = 20 /* a correction of under 1/20 of a call is not mentioned */
};

char *kept_call_export_command(const struct kept_call *call)
{
	const struct process *process = call->thread->process;
	const char *path = process->trace->path;
	bool is_plain = !path[strspn(path, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._/-")];
	g_autofree char *quoted = is_plain ? g_strdup(path) : g_shell_quote(path);

	return g_strdup_printf("ctrace export %s%s --pid %u --tid %u --range %" PRIu64 "ns~%" PRIu64
			       "ns -o call.json",
			       *path == '-' ? "./" : "", quoted, process->pid, call->thread->tid,
			       call->begin_ns, MAX(call->context->end_ns, call->begin_ns + 1));
}

/* A summary's times are called sampled, but those of single calls are measured. */
static const char *label_times(const struct run *run)
{
	if (!run->shows_kept)
		return label_measure(run, MEASURE_TIME);
	return run->raw ? "wall-clock time, with the probes' cost"
			: "wall-clock time, without the probes' cost";
}

static void write_counts(const struct ansi *ansi, const struct slowest *slowest,
			 const struct run *run)
{
	FILE *out = ansi->out;

	ansi_text(ansi, COLOUR_BOLD, "", slowest->glob, "");
	fprintf(out, ": %s calls, of which %s timed; %s\n",
		label_calls(slowest_timed_calls(slowest) + slowest->counted_calls,
			    slowest->calls_estimated)
			.text,
		units_count(slowest_timed_calls(slowest)).text, label_times(run));
	ansi_text(ansi, "",
		  "A counted call is listed only if it was seen to be slow. For percentiles and "
		  "every\n"
		  "call's duration, record with --time '",
		  slowest->glob, "' or --every-call.\n");
}

static void write_spread(const struct ansi *ansi, const struct slowest *slowest,
			 const struct run *run)
{
	const struct histogram *durations = &slowest->durations;
	FILE *out = ansi->out;

	ansi_text(ansi, COLOUR_BOLD, "", slowest->glob, "");
	fprintf(out, ": %s call%s", units_count(slowest_outer_calls(slowest)).text,
		slowest_outer_calls(slowest) == 1 ? "" : "s");
	if (slowest->nested_calls)
		fprintf(out, ", and %s within those", units_count(slowest->nested_calls).text);
	fprintf(out, "; %s\n", label_times(run));
	if (!slowest_has_spread(slowest)) {
		fputs(run->raw ? "There are no percentiles of raw times.\n"
			       : "There are no percentiles, since not all durations were kept.\n",
		      out);
		return;
	}
	fprintf(out, "min %s, median %s, 90%% %s, 99%% %s, max %s\n",
		units_duration(durations->min).text,
		units_duration(histogram_percentile(durations, 50)).text,
		units_duration(histogram_percentile(durations, 90)).text,
		units_duration(histogram_percentile(durations, 99)).text,
		units_duration(durations->max).text);
	if (slowest->cut_calls)
		fprintf(out, "These leave out %s that a fiber switch or a pause cut up.\n",
			units_count(slowest->cut_calls).text);
}

static void write_kept_count(const struct ansi *ansi, const struct slowest *slowest,
			     const struct run *run)
{
	ansi_text(ansi, COLOUR_BOLD, "", slowest->glob, "");
	fprintf(ansi->out, ": %s kept call%s; %s\n", units_count(slowest->kept_calls).text,
		slowest->kept_calls == 1 ? "" : "s", label_times(run));
	fputs("There is no count of all calls, and no percentiles, with --range, --tid or "
	      "--min-duration.\n",
	      ansi->out);
}

static void write_heading(FILE *out, const struct slowest *slowest, const struct run *run)
{
	const struct kept_call *usual = slowest_median(slowest);

	if (run->shows_kept && !slowest->lacks_sums)
		fprintf(out, "%s of these calls %s slow enough to be kept%s.\n",
			slowest->kept_calls ? units_count(slowest->kept_calls).text : "None",
			slowest->kept_calls > 1 ? "were" : "was",
			run->dropped_slow_calls ? " within --max-size" : "");
	if (!slowest->longest.count)
		return;
	if (!usual)
		fputs("\nThe longest calls, and where each took its time:\n", out);
	else if (usual->flags & CALL_ORDINARY)
		fprintf(out,
			"\nThe longest calls, and where each took longer than an ordinary call of "
			"%s:\n",
			units_duration(usual->duration_ns).text);
	else
		fprintf(out,
			"\nThe longest calls, and where each took longer than the median %scall:\n",
			slowest->has_counted ? "timed " : "");
}

static void write_cause(const struct ansi *ansi, const struct slow_cause *cause, bool has_median)
{
	FILE *out = ansi->out;
	struct units calls = units_count(cause->slow.calls);

	fprintf(out, INDENT "%*s+%s in ", 2 * (int)cause->level, "",
		units_duration(slow_cause_extra_ns(cause)).text);
	ansi_text(ansi, COLOUR_BOLD, "", cause->slow.function->name, "");
	if (cause->reason == REASON_OWN_TIME)
		fputs(" itself\n", out);
	else if (cause->reason == REASON_OWN_OR_COUNTED)
		fputs(" itself, or in its counted callees\n", out);
	else if (cause->reason == REASON_OWN_OR_SHORT)
		fputs(" itself, or in callees too short to be kept\n", out);
	else if (cause->reason == REASON_LONG_CALLS)
		fputs(": calls long enough to be kept\n", out);
	else if (cause->reason == REASON_COUNTED && cause->slow.samples > 1)
		fprintf(out, ": counted calls, from %s samples\n",
			units_count(cause->slow.samples).text);
	else if (cause->reason == REASON_COUNTED)
		fputs(": counted calls\n", out);
	else if (cause->reason == REASON_ONLY_HERE && !has_median)
		fprintf(out, " (calls: %s)\n", calls.text);
	else if (cause->reason == REASON_ONLY_HERE)
		fprintf(out, ": not in the median call (calls: %s)\n", calls.text);
	else if (cause->reason == REASON_BLOCKED)
		fprintf(out, ": blocked (%s against %s)\n",
			units_duration(cause->slow.blocked_ns).text,
			units_duration(cause->usual.blocked_ns).text);
	else if (cause->reason == REASON_PREEMPTED)
		fprintf(out, ": preempted (%s against %s)\n",
			units_duration(cause->slow.preempted_ns).text,
			units_duration(cause->usual.preempted_ns).text);
	else if (cause->reason == REASON_MORE_CALLS)
		fprintf(out, ": more calls (%s against %s)\n", calls.text,
			units_count(cause->usual.calls).text);
	else
		fprintf(out, ": slower calls (%s each against %s)\n",
			units_duration(cause->slow.total_ns / MAX(cause->slow.calls, 1)).text,
			units_duration(cause->usual.total_ns / MAX(cause->usual.calls, 1)).text);
}

static void write_place(const struct ansi *ansi, const struct kept_call *call)
{
	fprintf(ansi->out, INDENT "at %s in thread %u", units_duration(call->begin_ns).text,
		call->thread->tid);
	if (*call->thread->name)
		ansi_text(ansi, "", " (", call->thread->name, ")");
	for (int i = 0; call->context->callers[i]; i++)
		ansi_text(ansi, "", i ? " < " : ", under ", call->context->callers[i]->name, "");
	fputs(call->context->depth > KEPT_CALLERS ? " < ...\n" : "\n", ansi->out);
}

static void write_waits(const struct ansi *ansi, const struct call_waits *waits)
{
	fprintf(ansi->out, INDENT "waited %s for ", units_duration(waits->sum.wait_ns).text);
	ansi_text(ansi, COLOUR_BOLD, "", lock_span_label(&waits->longest), "");
	if (waits->sum.waits > 1)
		fprintf(ansi->out, " in %s waits; in the longest, of %s",
			units_count(waits->sum.waits).text, units_duration(waits->sum.max_ns).text);
	fputs(", ", ansi->out);
	lock_holder_write(ansi, waits->explained, strlen(INDENT));
}

static void write_pause(const struct ansi *ansi, const char *prefix, const struct pause *pause)
{
	fprintf(ansi->out, INDENT "%s%s at %s in thread %u", prefix,
		units_duration(pause->duration_ns).text, units_duration(pause->begin_ns).text,
		pause->thread->tid);
	if (pause->function)
		ansi_text(ansi, "", ", in ", pause->function->name, "");
	fputc('\n', ansi->out);
}

static void write_pauses_of_call(const struct ansi *ansi, const struct run *run,
				 const struct kept_call *call)
{
	if (call->context->paused_ns)
		fprintf(ansi->out, INDENT "the recorder paused for %s in this call\n",
			units_duration(call->context->paused_ns).text);
	for (size_t i = 0, shown = 0; i < KEPT_PAUSES && shown < PAUSES_SHOWN; i++) {
		if (slowest_pause_is_beside(&run->longest_pauses[i], call)) {
			write_pause(ansi, "meanwhile the recorder paused for ",
				    &run->longest_pauses[i]);
			shown++;
		}
	}
}

static void write_pauses_of_run(const struct ansi *ansi, const struct run *run)
{
	if (!run->pause_count)
		return;
	fprintf(ansi->out, "\nThe recorder paused %s time%s for over %s, %s in all. The longest:\n",
		units_count(run->pause_count).text, run->pause_count == 1 ? "" : "s",
		units_duration(LONG_PAUSE_NS).text, units_duration(run->paused_ns).text);
	for (size_t i = 0; i < MIN(run->pause_count, PAUSES_SHOWN); i++)
		write_pause(ansi, "", &run->longest_pauses[i]);
}

static void write_call(const struct ansi *ansi, const struct run *run,
		       const struct slowest *slowest, const struct kept_call *call)
{
	uint64_t elapsed_ns = call->context->end_ns - call->begin_ns;
	g_autoptr(GArray) causes = slow_causes_find(slowest, call);
	g_autofree char *command = kept_call_export_command(call);

	ansi_text(ansi, COLOUR_BOLD, call->flags & CALL_COUNTED ? "at least " : "",
		  units_duration(call->duration_ns).text, "");
	if (elapsed_ns - call->duration_ns >
	    MIN(call->duration_ns / NEGLIGIBLE_DIVISOR, LONG_PAUSE_NS))
		fprintf(ansi->out, " (%s elapsed)", units_duration(elapsed_ns).text);
	ansi_text(ansi, "", "  ", call->site->function->name, "");
	if (call->caption)
		ansi_text(ansi, COLOUR_GREEN, "  \"", call->caption, "\"");
	call_values_print(ansi->out, call->values);
	call_status_print(ansi->out, call->flags);
	fputc('\n', ansi->out);
	write_place(ansi, call);
	for (guint i = 0; i < causes->len; i++)
		write_cause(ansi, &g_array_index(causes, struct slow_cause, i),
			    slowest_median(slowest));
	for (int i = 0; i < KEPT_LOCKS && call->context->waits[i].sum.waits; i++)
		write_waits(ansi, &call->context->waits[i]);
	write_pauses_of_call(ansi, run, call);
	ansi_text(ansi, COLOUR_FAINT, INDENT "$ ", command, "\n");
}

static void write_doubts(FILE *out, const struct slowest *slowest)
{
	g_autoptr(GPtrArray) uncertain = slow_causes_uncertain(slowest);

	for (enum doubt doubt = DOUBT_NONE + 1; doubt < DOUBT_COUNT; doubt++) {
		g_autoptr(GPtrArray) names = g_ptr_array_new();

		for (guint i = 0; i < uncertain->len; i++) {
			const struct function *function = uncertain->pdata[i];

			if (function_doubt(function) == doubt)
				g_ptr_array_add(names, (void *)function->name);
		}
		label_write_names(out, label_doubts[doubt], names);
	}
}

void slowest_write_text(FILE *out, const struct slowest *slowest, const struct run *run,
			bool colour)
{
	const struct ansi ansi = { out, colour };

	if (slowest->lacks_sums)
		write_kept_count(&ansi, slowest, run);
	else
		(slowest->has_counted ? write_counts : write_spread)(&ansi, slowest, run);
	if (slowest->pieces)
		fprintf(out,
			"%s of these are pieces of calls, cut by a fiber switch, a pause, --range "
			"or the "
			"start of the recording.\n",
			units_count(slowest->pieces).text);
	if (!run->complete)
		ansi_text(&ansi, COLOUR_YELLOW, "",
			  "The trace is incomplete: slower calls may be missing.", "\n");
	if (run->filter_note)
		text_write_line(out, "", run->filter_note);
	write_heading(out, slowest, run);
	for (guint i = 0; i < slowest->longest.count; i++) {
		fprintf(out, "\n%4u. ", i + 1);
		write_call(&ansi, run, slowest, &slowest->longest.calls[i]);
	}
	write_pauses_of_run(&ansi, run);
	write_doubts(out, slowest);
}
