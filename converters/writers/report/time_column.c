#include "converters/writers/report/time_column.h"

#include <glib.h>

#include "common/base/units.h"
#include "converters/writers/labels.h"

enum {
	LEAST_PLACES = 2,
	THOUSANDTHS = 3
};

/* Three significant digits, but no run of zeros before them, and none below a nanosecond. */
static int places_for(const struct time_column *column, double value_ns)
{
	double value = value_ns / column->unit_ns, last_place = 0.01;
	int places = LEAST_PLACES;

	if (value < 0.001)
		return value < 0.0005 ? LEAST_PLACES : THOUSANDTHS;
	for (; value < 99.5 * last_place && last_place * column->unit_ns > 5; places++)
		last_place /= 10;
	return places;
}

/* The mark follows a decimal number, since awk and strtod() then still read it. */
static struct units text_of(const struct time_column *column, double value_ns, bool is_uncertain)
{
	if (!column->unit_ns)
		return label_marked(units_duration((uint64_t)(value_ns + 0.5)), is_uncertain);

	struct units text = units_decimal(value_ns / column->unit_ns, places_for(column, value_ns));

	g_strlcat(text.text, is_uncertain ? "~" : "", sizeof text.text);
	return text;
}

static int extra_places(const struct time_column *column, double value_ns, bool is_uncertain)
{
	return column->unit_ns ? places_for(column, value_ns) - LEAST_PLACES + is_uncertain : 0;
}

void time_column_offer(struct time_column *column, double value_ns, bool is_uncertain)
{
	int extra = extra_places(column, value_ns, is_uncertain);
	int width = (int)strlen(text_of(column, value_ns, is_uncertain).text) - extra;

	column->width = MAX(column->width, width);
	column->extra_places = MAX(column->extra_places, extra);
}

void time_column_write(FILE *out, const struct time_column *column, double value_ns,
		       bool is_uncertain)
{
	int extra = extra_places(column, value_ns, is_uncertain);

	fprintf(out, " %*s%*s", column->width + extra, text_of(column, value_ns, is_uncertain).text,
		MAX(column->extra_places - extra, 0), "");
}

void time_column_write_text(FILE *out, const struct time_column *column, const char *text)
{
	fprintf(out, " %*s%*s", column->width, text, column->extra_places, "");
}
