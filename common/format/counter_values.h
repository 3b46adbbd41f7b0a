/* Reads the counts that a stream's records may lack from its counter file: see counter_format.h. */
#ifndef CTRACE_COUNTER_VALUES_H
#define CTRACE_COUNTER_VALUES_H

#include <stdint.h>

#include "common/base/error.h"

/*
 * Reads the first `count` values. Returns 1; 0 if the file has nothing for stream number `stream`;
 * or -1 with the cause.
 */
int counter_values_read(const char *path, uint32_t stream, uint64_t *values, uint32_t count,
			struct error *error);

#endif
