/* Hands a summary's sums to a consumer. */
#ifndef CTRACE_SUMMARY_PLAY_H
#define CTRACE_SUMMARY_PLAY_H

#include "converters/streams/decoder.h"
#include "converters/summary/summary.h"

/*
 * The paths come as CALL_SUMMED calls, on a thread of the process whose tid is 0. They must be
 * valid, and `decoder` must have read their functions. `flags` is added to those that were timed.
 */
void summary_play(const struct summary *summary, const struct decoder *decoder, struct run *run,
		  struct consumer *consumer, uint32_t flags);

#endif
