/* The consumer that adds one process's calls to its summary. */
#ifndef CTRACE_SUMMING_H
#define CTRACE_SUMMING_H

#include "converters/streams/decoder.h"
#include "converters/summary/summary.h"

/*
 * The decoders must share one run that has read the summary's definitions first, so that a
 * function's index is its number in the summary. Their threads must come one after another.
 */
struct summing {
	struct consumer consumer;
	struct summary *summary;
	uint32_t open_calls;
	uint32_t counting_path; /* the one that counted the latest entry */
	uint32_t *busiest; /* during a play: for each function, its path with most time; or NULL */
	struct heap_log *heap_log; /* for summary_advance_heap(); NULL before the first change */
	/* What the summary's definitions have. */
	bool has_process;
	uint64_t process_ticks;
	uint32_t modes;
	uint32_t thread_count;
	uint32_t site_count;
};

/* Takes the summary's definitions out: they come back as they are observed. */
struct record_list summing_begin(struct summing *summing, struct summary *summary);

/* Takes a record from decoder_options.observe. */
void summing_observe(struct summing *summing, struct decoder *decoder, const struct record *record);

/* The measure that a sum has the amounts of; MEASURE_TIME if they come in another way. */
extern const enum measure summed_measures[SUM_COUNT];

#endif
