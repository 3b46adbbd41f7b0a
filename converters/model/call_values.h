/* A call's amounts of the measures other than time and calls, with its callees'. */
#ifndef CTRACE_CALL_VALUES_H
#define CTRACE_CALL_VALUES_H

#include "common/base/json.h"
#include "converters/model/call.h"

struct figures {
	int64_t of[MEASURE_COUNT];
};

struct figures figures_of(const struct call *call);

/* A copy to free(), or NULL when out of memory. */
struct figures *figures_copy(const struct figures *figures);

/* Those that are not 0: "allocated_bytes": 32, or "  (allocated 32 B, blocked 1.20 ms)". */
void figures_json(struct json *json, const struct figures *figures);
void figures_print(FILE *out, const struct figures *figures);

#endif
