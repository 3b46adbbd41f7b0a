#include "converters/writers/profiles/profile_text.h"

#include <string.h>

struct source_line line_of_function(const struct function *function)
{
	return (struct source_line){ *function->file ? function->path : "", function->line };
}

static bool ends_with_path(const char *whole, const char *tail)
{
	return !g_path_is_absolute(tail) && g_str_has_suffix(whole, tail) &&
	       strlen(whole) > strlen(tail) && whole[strlen(whole) - strlen(tail) - 1] == '/';
}

struct source_line line_of_call(const struct function *caller, const struct site *site)
{
	struct source_line own = line_of_function(caller);

	if (!site || !*site->file)
		return own;
	/* In LTTng's events, the file of a call lacks the compiler's folder. */
	return (struct source_line){ ends_with_path(own.path, site->path) ? own.path : site->path,
				     site->line };
}

const char *profile_program(const struct run *run)
{
	if (!run->process_count)
		return "";

	const struct process *process = run->processes[0];

	return run->shows_arguments && *process->command_line ? process->command_line
							      : process->program;
}

static bool has_estimated_counts(const struct run *run)
{
	for (uint32_t i = 0; i < run->function_count; i++)
		if (run->functions[i]->calls_estimated || run->functions[i]->callers_estimated)
			return true;
	return false;
}

char **profile_notes(const struct run *run)
{
	g_autoptr(GStrvBuilder) notes = g_strv_builder_new();

	if (!run->complete)
		g_strv_builder_add(notes, "The trace is incomplete: calls are missing.");
	if (run->filter_note)
		g_strv_builder_add(notes, run->filter_note);
	if (has_estimated_counts(run))
		g_strv_builder_add(notes,
				   "The filters make some counts of calls estimates; 'ctrace "
				   "report' marks them with ~.");
	if (run->raw)
		g_strv_builder_add(notes, "Times include the probes' cost.");
	if (run->sampled)
		g_strv_builder_add(notes, "A summary has no call sites, so its calls are put on "
					  "their callers' first lines.");
	for (uint32_t i = 0; i < run->warning_count; i++) {
		g_autofree char *note = g_strconcat("Warning: ", run->warnings[i], NULL);

		g_strv_builder_add(notes, note);
	}
	return g_strv_builder_end(notes);
}
