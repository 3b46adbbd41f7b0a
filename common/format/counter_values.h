/* Reads the counts that a stream's records may lack from its counter file: see counter_format.h. */
#ifndef CTRACE_COUNTER_VALUES_H
#define CTRACE_COUNTER_VALUES_H

#include <stdint.h>

#include "common/base/error.h"

/* Sets those of the first `count` values that the file has. Returns 0 or -1. */
int counter_values_read(const char *path, uint64_t *values, uint32_t count, struct error *error);

#endif
