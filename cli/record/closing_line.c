#include "cli/record/closing_line.h"

#include <glib.h>
#include <string.h>
#include <sys/wait.h>

#include "cli/command.h"
#include "cli/record/advice.h"
#include "common/base/command_line.h"
#include "common/base/text.h"
#include "common/base/units.h"
#include "common/format/lttng_format.h"
#include "converters/readers/ctf/status.h"
#include "converters/readers/traces.h"

enum {
	LARGE_TRACE_CALLS = 1000000
};

/*
 * Has the reader say what the trace lacks, so that the line and `report` agree. Returns NULL where
 * that is needless or impossible. Calls are read only in doubt, and LTTng's cannot be skimmed.
 */
static struct run *read_back(const struct record_verdict *verdict)
{
	const struct lttng_outcome *outcome = &verdict->outcome;
	bool is_in_doubt = outcome->is_in_doubt || outcome->losses || outcome->trouble.message[0];

	/* Where the directory has gone, another trace may have taken its place. */
	if (!verdict->directory || outcome->losses & LOSS_DIRECTORY_GONE ||
	    (verdict->is_lttng && !is_in_doubt))
		return NULL;

	struct consumer nobody = { .takes_sums = true };
	struct run *run = traces_try_read(verdict->path, true, &nobody);

	if (verdict->is_lttng || !run || !(run->partial_measures & 1U << MEASURE_RUNNING))
		return run;
	run_free(run);
	return traces_try_read(verdict->path, false, &nobody);
}

/* What was sent to LTTng need not have been saved. */
static uint64_t count_calls(const struct record_verdict *verdict, const struct run *run)
{
	if (!verdict->is_lttng)
		return verdict->outcome.calls;
	if (run)
		return run->calls;
	return verdict->outcome.losses & LOSS_DISK_FULL ? 0 : verdict->outcome.calls;
}

static void add_counts(GString *line, const struct record_verdict *verdict, uint64_t calls)
{
	const struct lttng_outcome *outcome = &verdict->outcome;

	g_string_append_printf(line, "%s call%s", units_count(calls).text, calls == 1 ? "" : "s");
	if (verdict->is_discarded)
		return;
	if (verdict->directory)
		g_string_append_printf(line, ", %s in %s", units_bytes(outcome->bytes).text,
				       verdict->directory);
	else
		g_string_append(line, " sent");
	if (verdict->still_written)
		g_string_append(line, " so far; a child process is still recording");
}

static void add_losses(GString *line, const struct record_verdict *verdict, const struct run *run)
{
	const struct lttng_outcome *outcome = &verdict->outcome;
	g_autofree char *prefix = g_strconcat(verdict->path, ": ", NULL);
	const char *separator =
		run && run->complete && !outcome->trouble.message[0] ? "; " : "; INCOMPLETE: ";

	for (uint32_t i = 0; run && i < run->warning_count; i++) {
		const char *warning = run->warnings[i];

		g_string_append_printf(
			line, "%s%s", separator,
			warning + (g_str_has_prefix(warning, prefix) ? strlen(prefix) : 0));
		separator = "; ";
	}
	for (uint32_t loss = 1; !run && loss; loss <<= 1) {
		if (outcome->losses & loss) {
			g_string_append_printf(line, "%s%s", separator, status_loss_text(loss));
			separator = "; ";
		}
	}
	if (outcome->trouble.message[0] && !strstr(line->str, outcome->trouble.message))
		g_string_append_printf(line, "%s%s", separator, outcome->trouble.message);
}

static void add_hint(GString *line, const struct record_verdict *verdict)
{
	bool died = WIFSIGNALED(verdict->wait_status);
	bool is_default = strcmp(verdict->directory, DEFAULT_TRACE) == 0;
	char *words[] = { "ctrace", died ? "info" : "report", (char *)verdict->directory };
	char command[PATH_MAX];

	command_line_quote(command, sizeof command, is_default ? 2 : 3, words);
	g_string_append_printf(line, ". Next: %s", command);
}

void verdict_print(const struct record_verdict *verdict)
{
	const struct lttng_outcome *outcome = &verdict->outcome;
	g_autoptr(GString) line = g_string_new("ctrace: ");

	bool has_no_probes = !outcome->modules && !outcome->losses && !outcome->trouble.message[0];
	struct run *run = has_no_probes ? NULL : read_back(verdict);
	uint64_t calls = count_calls(verdict, run);

	if (has_no_probes)
		g_string_append_printf(line,
				       "no calls recorded: %s has no probes. Compile it with 'gcc "
				       "$(ctrace flags)'",
				       verdict->program);
	else
		add_counts(line, verdict, calls);
	add_losses(line, verdict, run);
	run_free(run);
	if (verdict->has_survivors && verdict->is_lttng &&
	    !strstr(line->str, SESSION_OUTLIVED_TEXT))
		g_string_append(line, "; a child process still runs, and is no longer recorded");
	if (verdict->allocator_unseen)
		g_string_append(line, "; no bytes were counted in a process that is static or has "
				      "its own allocator");
	if (verdict->is_filtered && outcome->modules && !outcome->calls)
		g_string_append(line, "; the filters let no call through");
	if (WIFSIGNALED(verdict->wait_status))
		g_string_append_printf(line, "; the program died of signal %d (%s)",
				       WTERMSIG(verdict->wait_status),
				       strsignal(WTERMSIG(verdict->wait_status)));
	if (verdict->is_discarded)
		g_string_append(line, ". The earlier traces stay as they were");
	if (verdict->has_every_call && outcome->calls >= LARGE_TRACE_CALLS)
		advice_on_tiny_functions(line, verdict->directory);
	if (calls && verdict->directory)
		add_hint(line, verdict);

	char *safe = text_escape(line->str, TEXT_TERMINAL);

	fprintf(stderr, "%s\n", safe ? safe : "ctrace: out of memory");
	free(safe);
}
