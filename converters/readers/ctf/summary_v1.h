/* The summaries of format 1: exact counts and sampled times, beside a stream without calls. */
#ifndef CTRACE_SUMMARY_V1_H
#define CTRACE_SUMMARY_V1_H

#include <glib.h>

#include "converters/streams/decoder.h"

/*
 * Plays a file's content, once `decoder` has read its stream. Returns 0, or -1 if some paths were
 * invalid and left out.
 */
int summary_v1_play(const GString *file, const struct decoder *decoder, struct run *run,
		    struct consumer *consumer, struct error *error);

#endif
