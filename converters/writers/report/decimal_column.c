#include "converters/writers/report/decimal_column.h"

#include <sys/param.h>

enum {
	LEAST_PLACES = 2,
	MOST_PLACES = 10
};

/* Enough places for three significant digits, but none below a tenth of a nanosecond. */
static int places_for(const struct decimal_column *column, double value_ns)
{
	double last_place_ns = column->unit_ns / 100;
	int places = LEAST_PLACES;

	while (value_ns > 0 && value_ns < 99.5 * last_place_ns && places < MOST_PLACES &&
	       last_place_ns > (value_ns < 1 ? 0.5 : 5)) {
		last_place_ns /= 10;
		places++;
	}
	return places;
}

static int extra_places(const struct decimal_column *column)
{
	return MAX(column->most_places - LEAST_PLACES, 0);
}

void decimal_column_offer(struct decimal_column *column, double value_ns)
{
	int width = snprintf(NULL, 0, "%.2f", value_ns / column->unit_ns);
	int places = places_for(column, value_ns);

	column->width = MAX(column->width, width);
	column->most_places = MAX(column->most_places, places);
}

void decimal_column_write(FILE *out, const struct decimal_column *column, double value_ns)
{
	int places = places_for(column, value_ns);
	int extra = places - LEAST_PLACES;

	fprintf(out, " %*.*f%*s", column->width + extra, places, value_ns / column->unit_ns,
		MAX(extra_places(column) - extra, 0), "");
}

void decimal_column_write_text(FILE *out, const struct decimal_column *column, const char *text)
{
	fprintf(out, " %*s%*s", column->width, text, extra_places(column), "");
}
