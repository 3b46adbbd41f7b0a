/* A call's amounts of the measures other than time and calls, with its callees'. */
#ifndef CTRACE_CALL_VALUES_H
#define CTRACE_CALL_VALUES_H

#include "common/base/json.h"
#include "converters/model/call.h"

struct call_values {
	int64_t of[MEASURE_COUNT];
};

struct call_values call_values_of(const struct call *call);

/* A copy to free(), or NULL when out of memory. */
struct call_values *call_values_copy(const struct call_values *figures);

/* Those that are not 0: "allocated_bytes": 32, or "  (allocated 32 B, blocked 1.20 ms)". */
void call_values_json(struct json *json, const struct call_values *figures);
void call_values_print(FILE *out, const struct call_values *figures);

#endif
