/* Writes a call's amounts of the charged measures. */
#ifndef CTRACE_CALL_VALUES_H
#define CTRACE_CALL_VALUES_H

#include "common/base/json.h"
#include "converters/model/call.h"

/*
 * Each writes the values that are not 0: "allocated_bytes": 32, or "  (allocated 32 B)". `values`
 * may be NULL.
 */
void call_values_json(struct json *json, const struct call_values *values);
void call_values_print(FILE *out, const struct call_values *values);

#endif
