#include "converters/writers/labels.h"

#include <stdlib.h>

#include "common/base/text.h"
#include "converters/names/shorten.h"

const char *const label_doubts[DOUBT_COUNT] = {
	[DOUBT_PROBE_COST] = "uncertain self time: the probes cost more than it",
	[DOUBT_FEW_SAMPLES] = "uncertain self time: it rests on few samples",
};

static struct units with_sign(const char *plus, enum measure measure, int64_t amount)
{
	struct units units = { "" };

	g_strlcat(units.text, amount < 0 ? "-" : amount ? plus : "", sizeof(units.text));
	g_strlcat(units.text, measure_specs[measure].unit->format(llabs(amount)).text,
		  sizeof(units.text));
	return units;
}

struct units label_amount(enum measure measure, int64_t amount)
{
	return with_sign("", measure, amount);
}

struct units label_change(enum measure measure, int64_t change)
{
	return with_sign("+", measure, change);
}

struct units label_marked(struct units plain, bool is_marked)
{
	struct units units = { "~" };

	g_strlcpy(units.text + is_marked, plain.text, sizeof(units.text) - 1);
	return units;
}

struct units label_time(uint64_t ns, enum doubt doubt)
{
	return label_marked(units_duration(ns), doubt);
}

struct units label_calls(uint64_t calls, bool is_estimate)
{
	return label_marked(units_count(calls), is_estimate);
}

const char *label_measure(const struct run *run, enum measure measure)
{
	if (measure == MEASURE_TIME && run->sampled)
		return run->raw ? "sampled time, with the probes' cost"
				: "sampled time, without the probes' cost";
	if (measure == MEASURE_TIME && run->counted_calls)
		return run->raw
			       ? "wall-clock time, sampled for counted calls, with the probes' cost"
			       : "wall-clock time, sampled for counted calls, without the probes' "
				 "cost";
	if (measure == MEASURE_TIME && run->raw)
		return "wall-clock time, with the probes' cost";
	return measure_specs[measure].label;
}

static unsigned count_programs(const struct run *run, const struct trace *trace)
{
	g_autoptr(GHashTable) programs = g_hash_table_new(g_str_hash, g_str_equal);

	for (uint32_t i = 0; i < run->process_count; i++)
		if (run->processes[i]->trace == trace && *run->processes[i]->program)
			g_hash_table_add(programs, (void *)run->processes[i]->program);
	return g_hash_table_size(programs);
}

char *label_escape(const char *text)
{
	char *escaped = text_escape(text, TEXT_TERMINAL);

	if (!escaped)
		g_error("out of memory");
	return escaped;
}

char *label_title(const struct run *run, bool with_arguments)
{
	if (!run->process_count)
		return g_strdup("ctrace");

	const struct process *first = run->processes[0];

	for (uint32_t i = 1; i < run->process_count; i++)
		if (run->processes[i]->trace == first->trace &&
		    run->processes[i]->begin_ns < first->begin_ns)
			first = run->processes[i];

	const char *name =
		with_arguments && *first->command_line ? first->command_line : first->program;

	if (!*name)
		return g_strdup("ctrace");

	g_autofree char *command = label_cut(name, 100);
	unsigned programs = count_programs(run, first->trace);

	if (programs < 2)
		return g_steal_pointer(&command);
	return g_strdup_printf("%s programs, starting with %s", units_count(programs).text,
			       command);
}

char *label_cut(const char *text, size_t characters)
{
	const char *end = text;

	if (text_length(text) <= characters)
		return g_strdup(text);
	for (uint32_t code; characters > 1; characters--)
		end += text_decode(end, &code);
	return g_strdup_printf("%.*s…", (int)(end - text), text);
}

char **label_shorter_names(const struct function *function)
{
	g_autoptr(GStrvBuilder) names = g_strv_builder_new();

	/* The frame "[deeper calls]" has no bare name. */
	if (!function || !function->bare_name || *function->alias)
		return g_strv_builder_end(names);

	g_autofree char *both = name_ending(function, 2);
	g_autofree char *own = name_ending(function, 1);

	if (strcmp(both, own) != 0 && strcmp(both, function->label) != 0)
		g_strv_builder_add(names, both);
	if (*own && strcmp(own, function->label) != 0)
		g_strv_builder_add(names, own);
	return g_strv_builder_end(names);
}

void label_print_caveats(const struct ansi *ansi, const struct run *run, const char *what)
{
	g_autofree char *line =
		g_strdup_printf("The trace is incomplete: %s may be missing.", what);

	if (!run->complete)
		ansi_text(ansi, COLOUR_YELLOW, "", line, "\n");
	if (run->filter_note)
		text_write_line(ansi->out, "", run->filter_note);
}
