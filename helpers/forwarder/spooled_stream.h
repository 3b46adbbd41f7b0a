/* Follows a stream file while its recorder writes it, sends what is new, and frees the space. */
#ifndef CTRACE_SPOOLED_STREAM_H
#define CTRACE_SPOOLED_STREAM_H

#include "helpers/forwarder/sender.h"

struct spooled_stream;

struct spooled_stream *spooled_stream_new(struct sender *sender, const char *path);

/* Sends a round's share. Returns false, having freed the stream, when no more can come. */
bool spooled_stream_send(struct spooled_stream *stream, struct sender *sender, uint64_t *freed);

#endif
