/* What `ctrace stat` prints. */
#ifndef CTRACE_STAT_REPORT_H
#define CTRACE_STAT_REPORT_H

#include <stdio.h>

#include "converters/analysis/cpu/cpu_figures.h"

#define STAT_CAVEAT                                                                                \
	"The required clock rate is an estimate: k is a Dhrystone figure, and the instructions "   \
	"were counted on another instruction set."

enum figure_unit {
	UNIT_DURATION,
	UNIT_BYTES,
	UNIT_COUNT,
	UNIT_PERCENT, /* figures in this unit and the later ones have a fraction */
	UNIT_RATIO,
	UNIT_MEGAHERTZ
};

extern const struct figure_spec {
	const char *label;
	const char *key; /* in JSON */
	enum figure_unit unit;
	bool begins_section;
} figure_specs[FIGURE_COUNT];

void stat_write_text(FILE *out, const struct stat_subject *subject,
		     const struct workload *workload);
void stat_write_json(FILE *out, const struct stat_subject *subject,
		     const struct workload *workload);

void cores_write_text(FILE *out);
void cores_write_json(FILE *out);

#endif
