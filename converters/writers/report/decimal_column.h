/*
 * A column of decimal numbers, aligned at the point. gprof's two places would turn most of what is
 * measured into 0.00, so each number gets as many as it takes to show its leading digits.
 */
#ifndef CTRACE_DECIMAL_COLUMN_H
#define CTRACE_DECIMAL_COLUMN_H

#include <stdio.h>

struct decimal_column {
	double unit_ns;
	int width;       /* with two decimal places; start it at the minimum width */
	int most_places; /* of any number */
};

/* Offer every number before writing any. */
void decimal_column_offer(struct decimal_column *column, double value_ns);

/* Each writes a space first. A heading ends where a number with two places would. */
void decimal_column_write(FILE *out, const struct decimal_column *column, double value_ns);
void decimal_column_write_text(FILE *out, const struct decimal_column *column, const char *text);

#endif
