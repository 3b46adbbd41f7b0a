/* The counters of one stream, whose rises are a tracker's counted calls. */
#ifndef CTRACE_COUNTERS_H
#define CTRACE_COUNTERS_H

#include "converters/streams/tracker.h"

/* Begin with TRACE_NO_COUNTER_FILE and zeros. Free `all`. */
struct counters {
	uint32_t file;
	uint64_t unit_ps; /* the cost of a unit of work */
	struct arc_counter *all;
	uint32_t count; /* with those whose numbers were skipped */
	uint64_t calls;
};

/* Another file, or none, ends the definitions. */
void counters_use_file(struct counters *counters, uint32_t file);

/* These two return NULL, or what is wrong. */
const char *counters_define(struct counters *counters, uint32_t number,
			    const struct arc_counter *counter);
const char *counters_update(struct counters *counters, struct tracker *tracker, uint32_t number,
			    uint64_t value);

/* See decoder_take_last_counts(). */
void counters_take_file(struct counters *counters, struct tracker *tracker, const char *folder,
			uint32_t stream, struct run *run);

#endif
