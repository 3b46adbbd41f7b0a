/* A summary file: exact counts and sampled times, by call path. It may still be changing. */
#ifndef CTRACE_CTF_SUMMARY_H
#define CTRACE_CTF_SUMMARY_H

#include <glib.h>

#include "common/format/observer_format.h"
#include "common/format/summary_format.h"
#include "converters/streams/decoder.h"

/*
 * Returns the header and the paths that are there, as one array, or NULL with the cause. Load it
 * before its stream is decoded, so that all its functions have been defined by then.
 */
GArray *summary_load(int descriptor, struct error *error);

/*
 * Hands the paths to the consumer as CALL_SUMMED calls, on a thread of the process whose tid is 0.
 * Returns 0, or -1 if some were invalid and left out.
 */
int summary_play(GArray *paths, const struct decoder *decoder, struct run *run,
		 struct consumer *consumer, struct error *error);

/* How many samplers have begun and finished. One that is still running counts as finished. */
struct sampler_state summary_sampler_state(const char *folder);

#endif
