#include "converters/writers/wording.h"

#include <glib.h>
#include <stdlib.h>

#include "converters/core/text.h"

static const struct {
	const char *unit;
	struct units (*format)(uint64_t amount);
	const char *phrase;
} measures[MEASURE_COUNT] = {
	[MEASURE_TIME] = { "ns", units_duration, "wall-clock time, without the probes' cost" },
	[MEASURE_CALLS] = { "count", units_count, "calls" },
	[MEASURE_ALLOCATED] = { "bytes", units_bytes, "bytes allocated" },
	[MEASURE_LEAKED] = { "bytes", units_bytes, "bytes never freed" },
	[MEASURE_NET] = { "bytes", units_bytes, "net growth of the heap" },
	[MEASURE_RUNNING] = { "ns", units_duration, "time running" },
	[MEASURE_BLOCKED] = { "ns", units_duration, "time blocked" },
	[MEASURE_INSTRUCTIONS] = { "count", units_count, "instructions in probed code" },
	[MEASURE_FREED] = { "bytes", units_bytes, "bytes freed" },
	[MEASURE_PREEMPTED] = { "ns", units_duration, "time preempted" },
};

const char *wording_unit(enum measure measure)
{
	return measures[measure].unit;
}

static struct units with_sign(const char *plus, enum measure measure, int64_t amount)
{
	struct units units = { "" };

	g_strlcat(units.text, amount < 0 ? "-" : amount ? plus : "", sizeof(units.text));
	g_strlcat(units.text, measures[measure].format(llabs(amount)).text, sizeof(units.text));
	return units;
}

struct units wording_amount(enum measure measure, int64_t amount)
{
	return with_sign("", measure, amount);
}

struct units wording_change(enum measure measure, int64_t change)
{
	return with_sign("+", measure, change);
}

const char *wording_measure(const struct run *run, enum measure measure)
{
	if (measure == MEASURE_TIME && run->sampled)
		return run->raw ? "sampled time, with the probes' cost"
				: "sampled time, without the probes' cost";
	if (measure == MEASURE_TIME && run->raw)
		return "wall-clock time, with the probes' cost";
	return measures[measure].phrase;
}

char *wording_title(const struct run *run)
{
	const struct process *first = NULL;

	for (uint32_t i = 0; i < run->process_count; i++)
		if (!first || (run->processes[i]->trace == first->trace &&
			       run->processes[i]->begin_ns < first->begin_ns))
			first = run->processes[i];
	if (!first || !(*first->command_line || *first->program))
		return g_strdup("ctrace");
	return wording_cut(*first->command_line ? first->command_line : first->program, 100);
}

char *wording_cut(const char *text, size_t characters)
{
	const char *end = text;

	if (text_length(text) <= characters)
		return g_strdup(text);
	for (uint32_t code; characters > 1; characters--)
		end += text_decode(end, &code);
	return g_strdup_printf("%.*s…", (int)(end - text), text);
}
