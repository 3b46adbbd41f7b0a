/*
 * A preamble is a list of records that brings a new decoder to where an earlier one stopped in a
 * stream. It has the definitions, the thread, the counters' values and the open calls, and counts
 * no call itself. The stream's later records can follow it.
 */
#ifndef CTRACE_PREAMBLE_H
#define CTRACE_PREAMBLE_H

#include "converters/streams/decoder.h"
#include "converters/summary/record_list.h"

/* What is needed to write one. Empty when zeroed. */
struct preamble_state {
	struct record_list definitions;
	uint64_t first_ticks;
	uint32_t *site_numbers; /* in the stream, by the index in the run */
	uint32_t site_count;
	struct trace_counter *counters; /* by their index; `counter` is 0 in an unused one */
	uint32_t counter_count;
	/* The latest of each. A type of 0 says that none is in effect. */
	struct record thread, cost, counting;
	char *thread_name;
};

/* Takes the stream's records. A counter's index must be below MAX_COUNTERS. */
void preamble_observe(struct preamble_state *state, const struct record *record);

/* All but the open calls. `ticks` is the time of the last record. */
struct record_list preamble_write(const struct preamble_state *state, uint64_t ticks);

/* These two add the open calls, for a stream that a decoder has read. */
void preamble_note_site(struct preamble_state *state, const struct site *site, uint32_t number);
void preamble_add_calls(struct record_list *list, const struct preamble_state *state,
			struct decoder *decoder);

void preamble_clear(struct preamble_state *state);

#endif
