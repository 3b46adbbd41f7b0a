/* Keeps a stream's packets in the buffers, from where the writer takes them to a file. */
#ifndef CTRACE_BUFFERED_STREAM_H
#define CTRACE_BUFFERED_STREAM_H

#include "runtime/store/stream.h"

extern const struct stream_storage buffered_storage;

/* For a stream that has no packet. `control` is the buffers', as the thread last saw it. */
void buffered_stream_begin(struct stream *stream, struct channel *channel, uint32_t control);

void buffered_stream_finish(struct stream *stream);

/* Under --last: sets the size at which it is full. Call it again once open calls are resumed. */
void buffered_stream_plan(struct stream *stream);
bool buffered_stream_is_full(const struct stream *stream);

#endif
