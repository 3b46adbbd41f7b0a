/* The names of the measures, as users type them. */
#ifndef CTRACE_MEASURE_H
#define CTRACE_MEASURE_H

#include "common/base/error.h"
#include "converters/model/run.h"

/* In the order of enum measure, then NULL. */
extern const char *const measure_names[MEASURE_COUNT + 1];

/* Returns 0 if the run recorded the measure, or else -1. */
int measure_require(const struct run *run, enum measure measure, struct error *error);

#endif
