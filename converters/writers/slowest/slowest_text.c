#include <inttypes.h>

#include "converters/threads/thread_label.h"
#include "converters/writers/calls/call_status.h"
#include "converters/writers/labels.h"
#include "converters/writers/locks/lock_report.h"
#include "converters/writers/slowest/causes_text.h"
#include "converters/writers/slowest/slowest_report.h"

enum {
	PAUSES_SHOWN = 3,
	EXPORTED_CALLS = 5000, /* 2 MB with C++ names */
	MARGIN_DIVISOR = 10,   /* an export has a tenth of the call's time before and after it */
	NS_PER_US = 1000,
	NEGLIGIBLE_DIVISOR = 20 /* a correction of under 1/20 of a call is not mentioned */
};

char *command_operand(const char *word)
{
	bool is_plain = !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._/:-")];
	g_autofree char *quoted = is_plain ? g_strdup(word) : g_shell_quote(word);

	return g_strconcat(*word == '-' ? "./" : "", quoted, NULL);
}

char *kept_call_export_command(const struct kept_call *call)
{
	const struct process *process = call->thread->process;
	g_autofree char *path = command_operand(process->trace->path);
	uint64_t margin_ns = (call->context->end_ns - call->begin_ns) / MARGIN_DIVISOR;

	return g_strdup_printf("ctrace export %s --pid %u --range %" PRIu64 "us~%" PRIu64
			       "us --max-calls %d -o call.json",
			       path, process->pid,
			       (call->begin_ns - MIN(margin_ns, call->begin_ns)) / NS_PER_US,
			       (call->context->end_ns + margin_ns) / NS_PER_US + 1, EXPORTED_CALLS);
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
	const struct histogram *durations = &slowest->kinds.all.durations;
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
	if (run->shows_kept && !slowest->lacks_sums)
		fprintf(out, "%s of these calls %s slow enough to be kept%s.\n",
			slowest->kept_calls ? units_count(slowest->kept_calls).text : "None",
			slowest->kept_calls > 1 ? "were" : "was",
			run->dropped_slow_calls ? " within --max-size" : "");
	if (slowest->longest.count && !(run->measures & CPU_MEASURES))
		fputs("Any of these calls may have been preempted; 'ctrace record --cpu' would "
		      "tell.\n",
		      out);
}

/* As many callers as fit in a line, and at least one. */
static void write_callers(const struct ansi *ansi, const struct call_context *context,
			  size_t column)
{
	uint32_t shown = 0;

	for (; context->callers[shown]; shown++) {
		const char *label = context->callers[shown]->brief_name;
		const char *before = shown ? " < " : ", under ";

		column += strlen(before) + text_length(label);
		if (column + strlen(" < ...") > LINE_COLUMNS) {
			if (shown)
				break;
			before = ",\n" INDENT "    under ";
			column = strlen(before) + text_length(label);
		}
		ansi_text(ansi, "", before, label, "");
	}
	fputs(context->depth > shown ? " < ...\n" : "\n", ansi->out);
}

static void write_place(const struct ansi *ansi, const struct kept_call *call)
{
	const char *name = thread_label(call->thread);
	size_t column = fprintf(ansi->out, INDENT "at %s in thread %u",
				units_duration(call->begin_ns).text, call->thread->tid);

	if (*name) {
		ansi_text(ansi, "", " (", name, ")");
		column += strlen(" ()") + text_length(name);
	}
	write_callers(ansi, call->context, column);
}

static void write_waits(const struct ansi *ansi, const struct call_waits *waits)
{
	fprintf(ansi->out, INDENT "waited %s for ", units_duration(waits->sum.wait_ns).text);
	ansi_text(ansi, COLOUR_BOLD, "", lock_span_label(&waits->longest), "");
	if (waits->sum.waits > 1)
		fprintf(ansi->out, " in %s waits; in the longest, of %s",
			units_count(waits->sum.waits).text, units_duration(waits->sum.max_ns).text);
	/* The holder and its callers need half of a line. */
	if (waits->sum.waits > 1 ||
	    text_length(lock_span_label(&waits->longest)) > LINE_COLUMNS / 5)
		fputs(",\n" INDENT "    ", ansi->out);
	else
		fputs(", ", ansi->out);
	lock_holder_write(ansi, waits->explained, strlen(INDENT));
}

static void write_pause(const struct ansi *ansi, const char *prefix, const struct pause *pause)
{
	fprintf(ansi->out, INDENT "%s%s at %s in thread %u", prefix,
		units_duration(pause->duration_ns).text, units_duration(pause->begin_ns).text,
		pause->thread->tid);
	if (pause->function)
		ansi_text(ansi, "", ", in ", pause->function->brief_name, "");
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

/* Returns whether a figure was marked as uncertain. */
static bool write_call(const struct ansi *ansi, const struct run *run,
		       const struct slowest *slowest, const struct kept_call *call)
{
	uint64_t elapsed_ns = call->context->end_ns - call->begin_ns;
	g_auto(Explanation) explanation = slow_causes_find(slowest, call);
	g_autofree char *command = kept_call_export_command(call);

	ansi_text(ansi, COLOUR_BOLD, call->flags & CALL_COUNTED ? "at least " : "",
		  units_duration(call->duration_ns).text, "");
	if (elapsed_ns - call->duration_ns >
	    MIN(call->duration_ns / NEGLIGIBLE_DIVISOR, LONG_PAUSE_NS))
		fprintf(ansi->out, " (%s elapsed)", units_duration(elapsed_ns).text);
	ansi_text(ansi, "", "  ", call->site->function->label, "");
	if (call->caption)
		ansi_text(ansi, COLOUR_GREEN, "  \"", call->caption, "\"");
	call_values_print(ansi->out, call->values);
	call_status_print(ansi->out, call->flags);
	fputc('\n', ansi->out);
	write_place(ansi, call);

	bool has_mark = causes_write_text(ansi, call, &explanation);

	for (int i = 0; i < KEPT_LOCKS && call->context->waits[i].sum.waits; i++)
		write_waits(ansi, &call->context->waits[i]);
	write_pauses_of_call(ansi, run, call);
	ansi_text(ansi, COLOUR_FAINT, INDENT "$ ", command, "\n");
	return has_mark;
}

void slowest_write_text(FILE *out, const struct slowest *slowest, const struct run *run,
			bool colour)
{
	const struct ansi ansi = { out, colour };
	bool has_mark = false;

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
	label_print_caveats(&ansi, run, "slower calls");
	write_heading(out, slowest, run);
	for (guint i = 0; i < slowest->longest.count; i++) {
		fprintf(out, "\n%4u. ", i + 1);
		has_mark |= write_call(&ansi, run, slowest, &slowest->longest.calls[i]);
	}
	write_pauses_of_run(&ansi, run);
	if (slowest->longest.count)
		fputs("\nAn elapsed time includes the probes' cost. An export opens in "
		      "Perfetto's or Chrome's viewer;\n"
		      "'ctrace replay --min-duration 1ms' with the same --range prints it as "
		      "text.\n",
		      out);
	if (has_mark)
		fputs("~ marks an uncertain time: a gap, few samples, or mostly the probes' "
		      "cost.\n",
		      out);
}
