/* What report.c has worked out for the files that write the tables. */
#ifndef CTRACE_REPORT_INTERNAL_H
#define CTRACE_REPORT_INTERNAL_H

#include <stdio.h>

#include "converters/analysis/call_graph.h"
#include "converters/writers/report/report_options.h"

struct report {
	FILE *out;
	const struct run *run;
	const struct report_options *options;
	const struct profile *profile;
	struct call_graph *graph; /* NULL unless by function */
	/* By row.index. */
	bool *in_flat;
	bool *in_graph;
	char **labels;          /* escaped names; those that clash have their file and line */
	uint32_t graph_rest;    /* entries that --top has cut */
	uint64_t flat_total_ns; /* what the flat profile's percentages refer to */
};

/* A line on how the times were taken, which ends with `more`. */
void report_write_method(const struct report *report, const char *more);

void report_write_amounts(const struct report *report);
void report_write_flat(const struct report *report);
void report_write_spread(const struct report *report);
void report_write_graph(const struct report *report); /* and the index */
void report_write_csv(const struct report *report);
void report_write_json(const struct report *report);

#endif
