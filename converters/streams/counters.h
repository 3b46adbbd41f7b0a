/* The counters of one stream, whose rises are a tracker's counted calls. */
#ifndef CTRACE_COUNTERS_H
#define CTRACE_COUNTERS_H

#include "converters/streams/tracker.h"

/* Begin with zeros. Free `all`. */
struct counters {
	bool is_on;
	uint64_t unit_ps; /* the cost of a unit of work */
	struct arc_counter *all;
	uint32_t count; /* with those whose numbers were skipped */
	uint64_t calls;
};

/* Switching off ends the definitions. */
void counters_switch(struct counters *counters, bool is_on);

/* These two return NULL, or what is wrong. */
const char *counters_define(struct counters *counters, uint32_t number,
			    const struct arc_counter *counter);
const char *counters_update(struct counters *counters, struct tracker *tracker, uint32_t number,
			    uint64_t value);

/* See decoder_take_last_counts(). */
void counters_take_file(struct counters *counters, struct tracker *tracker, const char *folder,
			uint32_t stream, struct run *run);

#endif
