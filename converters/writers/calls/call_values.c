#include "converters/writers/calls/call_values.h"

#include <stdlib.h>

struct call_values call_values_of(const struct call *call)
{
	struct call_values figures = { 0 };

	for (int measure = FIRST_CHARGED_MEASURE; measure < MEASURE_COUNT; measure++)
		figures.of[measure] = call_total(call, measure);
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
	for (int measure = FIRST_CHARGED_MEASURE; measure < MEASURE_COUNT; measure++)
		if (figures->of[measure])
			json_signed(json, measure_specs[measure].key, figures->of[measure]);
}

void call_values_print(FILE *out, const struct call_values *figures)
{
	bool any = false;

	for (int measure = FIRST_CHARGED_MEASURE; measure < MEASURE_COUNT; measure++) {
		/* Net is only the difference of allocated and freed, which are printed. */
		if (measure == MEASURE_NET || !figures->of[measure])
			continue;
		fprintf(out, "%s%s %s", any ? ", " : "  (", measure_specs[measure].name,
			measure_specs[measure].unit->format(figures->of[measure]).text);
		any = true;
	}
	if (any)
		fputc(')', out);
}
