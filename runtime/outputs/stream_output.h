/* Begins a thread's stream: at its first probe, after a fork, and as --last moves on. */
#ifndef CTRACE_STREAM_OUTPUT_H
#define CTRACE_STREAM_OUTPUT_H

#include "runtime/calls/transaction.h"

/* The records with which every stream opens. */
void thread_stream_introduce(struct stream *stream, const struct process_image *image,
			     uint64_t ticks, const struct trace_mode *mode);

/* At the start of an exclusive step: brings the stream up to date with its thread. */
void thread_stream_update(struct transaction *tx);

#endif
