/* What `ctrace stat` prints. */
#ifndef CTRACE_STAT_REPORT_H
#define CTRACE_STAT_REPORT_H

#include <stdio.h>

#include "converters/analysis/cpu/cpu_figures.h"

#define STAT_CAVEAT                                                                                \
	"The required clock rate is an estimate: k is a Dhrystone figure, and the instructions "   \
	"were counted on another instruction set."

void stat_write_text(FILE *out, const struct stat_subject *subject,
		     const struct workload *workload);
void stat_write_json(FILE *out, const struct stat_subject *subject,
		     const struct workload *workload);

void cores_write_text(FILE *out);
void cores_write_json(FILE *out);

#endif
