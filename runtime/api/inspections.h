/* What CTRACE_INSPECT has noted, made fit for the outputs. */
#ifndef CTRACE_INSPECTIONS_H
#define CTRACE_INSPECTIONS_H

#include "common/base/json.h"
#include "converters/model/call.h"

/* Start with all zero. It points into the collection's records. */
struct inspections {
	struct inspection *each;
	const struct trace_inspected_value **values;
	uint32_t count;
	uint32_t value_count;
	uint32_t last_object; /* the index of the last value at depth 0 */
};

/* These return false when out of memory. An inspection takes the values that came last. */
bool inspections_add_value(struct inspections *all, const struct extension *value);
bool inspections_add(struct inspections *all, const struct extension *inspection, uint32_t call);

/* Hands the last inspection to `consumer` as an instant, with a field for each value. */
bool inspections_tell_last(const struct inspections *all, uint32_t depth, struct consumer *consumer,
			   struct thread *thread);

/* Writes the members of forp's "inspect", once all have been added. It reorders them. */
void inspections_write_json(struct json *json, const void *inspections);

void inspections_free(struct inspections *all);

#endif
