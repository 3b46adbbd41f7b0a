/* The outputs of `diff`, from a finished comparison. */
#ifndef CTRACE_DIFF_H
#define CTRACE_DIFF_H

#include <stdio.h>

#include "converters/analysis/runs/comparison.h"

struct diff_style {
	uint32_t rows; /* 0 for all */
	bool markdown;
	bool colour;
};

void diff_write_table(FILE *out, const struct comparison *comparison, const struct run *run,
		      const struct diff_style *style);
void diff_write_json(FILE *out, const struct comparison *comparison, const struct run *run);
void diff_write_flame(FILE *out, const struct comparison *comparison, const struct run *run);

#endif
