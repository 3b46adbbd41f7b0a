/* The outputs of `diff`, from a finished comparison. */
#ifndef CTRACE_DIFF_H
#define CTRACE_DIFF_H

#include <stdio.h>

#include "common/base/json.h"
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

/* Writes the members "title" and "flame". */
void diff_flame_json(struct json *json, const struct comparison *comparison, const struct run *run);

/* The ComparisonData of assets/page/data.js. */
void diff_write_for_page(struct json *json, const char *key, const struct comparison *comparison,
			 const struct run *run);

#endif
