#include "converters/writers/calls/call_values.h"

#include <stdlib.h>

#include "common/base/units.h"
#include "converters/model/measure.h"

static const struct shown {
	enum measure measure;
	const char *key;
	struct units (*format)(uint64_t amount); /* NULL if text leaves it out */
} shown[] = {
	{ MEASURE_ALLOCATED, "allocated_bytes", units_bytes },
	{ MEASURE_FREED, "freed_bytes", units_bytes },
	{ MEASURE_NET, "net_bytes", NULL },
	{ MEASURE_LEAKED, "leaked_bytes", units_bytes },
	{ MEASURE_RUNNING, "running_ns", units_duration },
	{ MEASURE_BLOCKED, "blocked_ns", units_duration },
	{ MEASURE_PREEMPTED, "preempted_ns", units_duration },
	{ MEASURE_INSTRUCTIONS, "instructions", units_count },
	{ 0 },
};

struct call_values call_values_of(const struct call *call)
{
	struct call_values figures = { 0 };

	for (const struct shown *each = shown; each->key; each++)
		figures.of[each->measure] = call_total(call, each->measure);
	return figures;
}

struct call_values *call_values_copy(const struct call_values *figures)
{
	struct call_values *copy = malloc(sizeof(*copy));

	if (copy)
		*copy = *figures;
	return copy;
}

void call_values_json(struct json *json, const struct call_values *figures)
{
	for (const struct shown *each = shown; each->key; each++)
		if (figures->of[each->measure])
			json_signed(json, each->key, figures->of[each->measure]);
}

void call_values_print(FILE *out, const struct call_values *figures)
{
	bool any = false;

	for (const struct shown *each = shown; each->key; each++) {
		if (!each->format || !figures->of[each->measure])
			continue;
		fprintf(out, "%s%s %s", any ? ", " : "  (", measure_names[each->measure],
			each->format(figures->of[each->measure]).text);
		any = true;
	}
	if (any)
		fputc(')', out);
}
