#include "cli/record/closing_line.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>
#include <sys/wait.h>

#include "cli/command.h"
#include "cli/record/advice.h"
#include "common/base/command_line.h"
#include "common/base/text.h"
#include "common/base/units.h"
#include "common/format/lttng_format.h"
#include "converters/analysis/match.h"
#include "converters/readers/ctf/status.h"
#include "converters/readers/traces.h"

enum {
	LARGE_TRACE_CALLS = 1000000
};

static bool session_lost_calls(const struct record_outcome *outcome)
{
	return outcome->session_losses || outcome->discarded_events || outcome->failure.message[0];
}

/* A consumer that takes nothing has no state, so it serves every shard itself. */
static struct consumer *share_consumer(const struct consumer *self)
{
	return (struct consumer *)self;
}

static void merge_nothing(struct consumer *self, struct consumer *clone, const struct run *shard)
{
	(void)self, (void)clone, (void)shard;
}

/*
 * Reads the trace for its counted calls and its warnings, so that this line and `report` agree.
 * Returns NULL where that is needless or impossible. Our own files can be skimmed, unless context
 * switches are missing. An LTTng trace must be read whole, so it is read only if it may lack calls.
 */
static struct run *read_back(const struct record_result *result)
{
	const struct record_outcome *outcome = &result->outcome;
	bool may_lack_calls =
		outcome->has_unconfirmed_events || outcome->losses || session_lost_calls(outcome);

	/* If the directory has gone, another trace may have taken its place. */
	if (!result->name || outcome->losses & LOSS_DIRECTORY_GONE ||
	    (result->settings->lttng && !may_lack_calls))
		return NULL;

	struct consumer no_consumer = { .clone = share_consumer,
					.merge = merge_nothing,
					.takes_sums = true };
	struct run *run = traces_try_read(result->path, true, &no_consumer);

	if (result->settings->lttng || !run || !(run->partial_measures & 1U << MEASURE_RUNNING))
		return run;
	run_free(run);
	return traces_try_read(result->path, false, &no_consumer);
}

/* LTTng may not have saved all the calls that were sent to it. */
static uint64_t count_calls(const struct record_result *result, const struct run *run)
{
	/* Only a reader adds up a summary that is still growing. */
	if (result->settings->summary && run)
		return run->calls;
	if (!result->settings->lttng)
		return result->outcome.calls + (run ? run->counted_calls : 0);
	if (run)
		return run->calls;
	return result->outcome.losses & LOSS_DISK_FULL ? 0 : result->outcome.calls;
}

static void add_counts(GString *line, const struct record_result *result, uint64_t calls)
{
	const struct record_outcome *outcome = &result->outcome;

	g_string_append_printf(line, "%s call%s", units_count(calls).text, calls == 1 ? "" : "s");
	if (result->is_discarded)
		return;
	if (result->name)
		g_string_append_printf(line, ", %s in %s", units_bytes(outcome->bytes).text,
				       result->name);
	else
		g_string_append(line, " sent");
	if (result->still_written)
		g_string_append(line, " so far; a child process is still recording");
}

static void add_cause(GPtrArray *causes, const char *cause)
{
	if (!g_ptr_array_find_with_equal_func(causes, cause, g_str_equal, NULL))
		g_ptr_array_add(causes, g_strdup(cause));
}

/* The set of all that the trace and the outcome say went wrong. Both may know of one cause. */
static GPtrArray *list_causes(const struct record_result *result, const struct run *run)
{
	const struct record_outcome *outcome = &result->outcome;
	GPtrArray *causes = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *prefix = g_strconcat(result->path, ": ", NULL);

	for (uint32_t i = 0; run && i < run->warning_count; i++) {
		const char *warning = run->warnings[i];

		add_cause(causes,
			  warning + (g_str_has_prefix(warning, prefix) ? strlen(prefix) : 0));
	}
	for (uint32_t loss = 1; loss; loss <<= 1) {
		if (!run && outcome->losses & loss)
			add_cause(causes, status_loss_text(loss));
		if (outcome->session_losses & loss)
			add_cause(causes, session_loss_text(loss));
	}
	if (outcome->discarded_events && !(run && run->lost_events))
		g_ptr_array_add(causes, g_strdup_printf("LTTng discarded %" PRIu64 " events",
							outcome->discarded_events));
	if (outcome->failure.message[0])
		add_cause(causes, outcome->failure.message);
	return causes;
}

static void add_losses(GString *line, const struct record_result *result, const struct run *run)
{
	const struct record_outcome *outcome = &result->outcome;
	g_autoptr(GPtrArray) causes = list_causes(result, run);
	bool is_complete = run && run->complete && !session_lost_calls(outcome);

	for (guint i = 0; i < causes->len; i++)
		g_string_append_printf(line, "; %s%s", i || is_complete ? "" : "INCOMPLETE: ",
				       (char *)causes->pdata[i]);
	if (result->has_survivors && result->settings->lttng &&
	    !(outcome->session_losses & SESSION_OUTLIVED))
		g_string_append(line, "; a child process still runs, and is no longer recorded");
}

static bool matches_only_libraries(const struct run *run, const char *glob)
{
	for (uint32_t i = 0; i < run->function_count; i++)
		if (!(run->functions[i]->flags & FUNCTION_LIBRARY) &&
		    function_matches(run->functions[i], glob))
			return false;
	return true;
}

static void add_unmatched_args(GString *line, const struct globs *globs, const struct run *run)
{
	struct error error;

	for (const char *glob = globs->text; glob < globs->text + globs->bytes;
	     glob += strlen(glob) + 1) {
		if (match_require_function(run, glob, &error) < 0)
			g_string_append_printf(line, "; --args: %s", error.message);
		else if (matches_only_libraries(run, glob))
			g_string_append_printf(line,
					       "; --args: '%s' matches only library calls, whose "
					       "arguments are unknown",
					       glob);
	}
}

static void add_hint(GString *line, const struct record_result *result)
{
	bool died = WIFSIGNALED(result->wait_status);
	bool is_default = strcmp(result->name, DEFAULT_TRACE) == 0;
	char *words[] = { "ctrace", died ? "info" : "report", (char *)result->name };
	char command[PATH_MAX];

	command_line_quote(command, sizeof command, is_default ? 2 : 3, words);
	g_string_append_printf(line, "%s Next: %s", g_str_has_suffix(line->str, "?") ? "" : ".",
			       command);
	if (result->settings->keeps_slow && !died)
		g_string_append(line, ", or ctrace slowest");
}

void closing_line_print(const struct record_result *result)
{
	const struct record_outcome *outcome = &result->outcome;
	const struct settings *settings = result->settings;
	g_autoptr(GString) line = g_string_new("ctrace: ");
	bool is_filtered = settings->inside.bytes || settings->not_inside.bytes;
	/* Only a plain trace has single calls that are quick to read. */
	bool is_plain =
		!settings->lttng && !settings->summary && !settings->memory && !settings->cpu;
	bool has_no_probes = !outcome->modules && !outcome->losses && !session_lost_calls(outcome);
	struct run *run = has_no_probes ? NULL : read_back(result);
	uint64_t calls = count_calls(result, run);

	if (has_no_probes && settings->pids.count)
		g_string_append(
			line,
			"no calls recorded: the process entered no function with probes meanwhile");
	else if (has_no_probes)
		g_string_append_printf(line,
				       "no calls recorded: %s has no probes. Compile it with 'gcc "
				       "$(ctrace flags)'",
				       result->program);
	else
		add_counts(line, result, calls);
	if (run && run->counted_calls)
		g_string_append(line, "; tiny functions were counted, and their time sampled");
	add_losses(line, result, run);
	if (run)
		add_unmatched_args(line, &settings->args, run);
	run_free(run);
	if (result->allocator_unseen)
		g_string_append(line, "; no bytes were counted in a process that is static or has "
				      "its own allocator");
	if (is_filtered && outcome->modules && !outcome->calls)
		g_string_append(line, "; the filters let no call through");
	if (WIFSIGNALED(result->wait_status))
		g_string_append_printf(line, "; the program died of signal %d (%s)",
				       WTERMSIG(result->wait_status),
				       strsignal(WTERMSIG(result->wait_status)));
	if (result->is_discarded)
		g_string_append(line, ". The earlier traces stay as they were");
	if (is_plain && !settings_allow_counting(settings) && outcome->calls >= LARGE_TRACE_CALLS)
		advice_on_tiny_functions(line, result->name);
	if (calls && result->name)
		add_hint(line, result);

	char *safe = text_escape(line->str, TEXT_TERMINAL);

	fprintf(stderr, "%s\n", safe ? safe : "ctrace: out of memory");
	free(safe);
}
