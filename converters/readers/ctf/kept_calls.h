/* The single calls that a recording has kept beside its summaries, wherever they lie. */
#ifndef CTRACE_KEPT_CALLS_H
#define CTRACE_KEPT_CALLS_H

#include "converters/streams/decoder.h"
#include "converters/summary/summary.h"

struct kept_calls;

/*
 * If the consumer takes kept calls, lists the excerpts in the files, which the observer must not
 * change meanwhile.
 */
struct kept_calls *kept_calls_open(const char *folder, struct run *run, struct trace *trace,
				   struct consumer *consumer);

/* Takes over the decoder that has read the summary's definitions, and the summary's excerpts. */
void kept_calls_add_process(struct kept_calls *calls, struct summary *summary,
			    struct decoder *decoder);

/* Hands them to the consumer, tells the run what has been dropped, and frees `calls`. */
void kept_calls_play(struct kept_calls *calls);

#endif
