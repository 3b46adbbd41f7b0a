/* What `slowest` prints when no function is named. */
#include "common/base/ansi.h"
#include "converters/analysis/match.h"
#include "converters/names/shorten.h"
#include "converters/writers/calls/call_status.h"
#include "converters/writers/labels.h"
#include "converters/writers/slowest/slowest_report.h"

static bool matches_no_other(const char *glob, const struct function *function,
			     const struct run *run)
{
	for (uint32_t i = 0; i < run->function_count; i++)
		if (function_matches(run->functions[i], glob) &&
		    strcmp(run->functions[i]->name, function->name) != 0)
			return false;
	return true;
}

/* As a string to g_free(). */
static char *command_for(const struct function *function, const struct run *run,
			 const char *operands)
{
	g_autofree char *plain = name_plain(function);
	/* A name that is too long to show is too long to type, so its overloads come along. */
	bool takes_plain = !*function->alias && function_matches(function, plain) &&
			   (strcmp(function->short_name, function->name) != 0 ||
			    matches_no_other(plain, function, run));
	g_autofree char *name = command_operand(takes_plain ? plain : function->name);

	return g_strconcat("ctrace slowest ", name, operands, NULL);
}

void standouts_write_text(FILE *out, const struct standouts *standouts, const struct run *run,
			  const char *operands, bool colour)
{
	const struct ansi ansi = { out, colour };

	fputs(standouts->chosen->len
		      ? "The functions whose longest call took over ten times their median call.\n"
			"Those that wait for work are left out, and so are the callees of those "
			"listed.\n"
		      : "No function with five timed calls has one of over ten times its median.\n"
			"'ctrace report' shows where the time went, and 'ctrace slowest FUNCTION' "
			"explains any function.\n",
	      out);
	label_print_caveats(&ansi, run, "slower calls");
	if (standouts->chosen->len)
		fprintf(out, "\n%9s %9s %12s  %s\n", "longest", "median", "calls", "function");
	for (guint i = 0; i < standouts->chosen->len; i++) {
		const struct standout *standout = standouts->chosen->pdata[i];
		g_autofree char *command = command_for(standout->function, run, operands);

		fprintf(out, "%9s %9s %12s  ", units_duration(standout->longest_ns).text,
			units_duration(histogram_percentile(&standout->durations, 50)).text,
			label_calls(standout->calls, standout->function->merged->calls_estimated)
				.text);
		ansi_text(&ansi, COLOUR_BOLD, "", standout->function->label, "");
		if (standout->caption)
			ansi_text(&ansi, COLOUR_GREEN, "  \"", standout->caption, "\"");
		call_status_print(out, standout->flags);
		if (standout->was_preempted)
			fputs(standout->gap_function ? ", perhaps preempted" : ", preempted", out);
		if (standout->thread->idle_threads && standout->thread->tid)
			fputs(", in an idle thread", out);
		if (standout->is_in_child)
			fputs(", in a forked child", out);
		ansi_text(&ansi, COLOUR_FAINT, "\n    $ ", command, "\n");
	}
	if (standouts->left_out)
		fprintf(out, "\n%s more stand out less; --top lists them.\n",
			units_count(standouts->left_out).text);
}

void standouts_write_json(FILE *out, const struct standouts *standouts, const struct run *run,
			  const char *operands)
{
	g_autofree struct json *json = g_new(struct json, 1);

	json_open(json, out);
	json_begin_object(json, NULL);
	json_unsigned(json, "version", 1);
	call_status_json_figures(json, run);
	json_begin_array(json, "functions");
	for (guint i = 0; i < standouts->chosen->len; i++) {
		const struct standout *standout = standouts->chosen->pdata[i];
		g_autofree char *command = command_for(standout->function, run, operands);

		json_line(json);
		json_begin_object(json, NULL);
		json_text(json, "name", standout->function->name);
		json_text(json, "short_name", standout->function->short_name);
		json_unsigned(json, "calls", standout->calls);
		if (standout->function->merged->calls_estimated)
			json_bool(json, "calls_estimated", true);
		json_unsigned(json, "p50_ns", histogram_percentile(&standout->durations, 50));
		json_unsigned(json, "max_ns", standout->longest_ns);
		if (standout->caption)
			json_text(json, "caption", standout->caption);
		call_status_json(json, standout->flags);
		if (standout->was_preempted)
			json_text(json, "reason", standout->gap_function ? "gaps" : "preempted");
		json_text(json, "command", command);
		json_end_object(json);
	}
	json_end_array(json);
	json_end_object(json);
	json_close(json);
}
