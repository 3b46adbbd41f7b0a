/* What CTRACE_INSPECT has noted, made fit for the outputs. */
#ifndef CTRACE_INSPECTIONS_H
#define CTRACE_INSPECTIONS_H

#include "common/base/json.h"
#include "converters/model/tracker.h"
#include "runtime/api/event_log.h"

/* Start with all zero. It points into the log. */
struct inspections {
	struct inspection *each;
	const struct event_value **values;
	uint32_t count;
	uint32_t value_count;
};

/* These return false when out of memory. Values belong to the last inspection. */
bool inspections_add(struct inspections *all, const struct event_texts *event, uint32_t call);
bool inspections_add_value(struct inspections *all, const struct event_value *value);

/* Hands the last inspection on as an instant, with a field for each value. */
bool inspections_tell_last(const struct inspections *all, struct tracker *tracker, uint64_t now_ns);

/* Writes the members of forp's "inspect", once all have been added. It reorders them. */
void inspections_write_json(struct json *json, const void *inspections);

void inspections_free(struct inspections *all);

#endif
