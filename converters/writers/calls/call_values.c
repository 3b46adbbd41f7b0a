#include "converters/writers/calls/call_values.h"

void call_values_json(struct json *json, const struct call_values *values)
{
	for (int measure = FIRST_CHARGED_MEASURE; values && measure < MEASURE_COUNT; measure++)
		if (values->of[measure])
			json_signed(json, measure_specs[measure].key, values->of[measure]);
}

void call_values_print(FILE *out, const struct call_values *values)
{
	bool any = false;

	for (int measure = FIRST_CHARGED_MEASURE; values && measure < MEASURE_COUNT; measure++) {
		/* Net is only the difference of allocated and freed, which are printed. */
		if (measure == MEASURE_NET || !values->of[measure])
			continue;
		fprintf(out, "%s%s %s", any ? ", " : "  (", measure_specs[measure].name,
			measure_specs[measure].unit->format(values->of[measure]).text);
		any = true;
	}
	if (any)
		fputc(')', out);
}
