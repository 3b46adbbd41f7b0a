/*
 * A column of times in one of gprof's tables. For people, each time has its unit. For tools, it is
 * a decimal number, aligned at the point, with up to three more places than gprof's two.
 */
#ifndef CTRACE_TIME_COLUMN_H
#define CTRACE_TIME_COLUMN_H

#include <stdbool.h>
#include <stdio.h>

struct time_column {
	double unit_ns;   /* 0 if each time has its own */
	int width;        /* with two decimal places; start it at the minimum width */
	int extra_places; /* beyond those, of any number */
};

/* Offer every time before writing any. */
void time_column_offer(struct time_column *column, double value_ns, bool is_uncertain);

/* Each writes a space first. A heading ends where a number with two places would. */
void time_column_write(FILE *out, const struct time_column *column, double value_ns,
		       bool is_uncertain);
void time_column_write_text(FILE *out, const struct time_column *column, const char *text);

#endif
