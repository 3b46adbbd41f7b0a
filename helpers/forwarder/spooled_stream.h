/* Follows a stream file while its recorder writes it, sends what is new, and frees the space. */
#ifndef CTRACE_SPOOLED_STREAM_H
#define CTRACE_SPOOLED_STREAM_H

#include "helpers/forwarder/sender.h"

struct spooled_stream;

struct spooled_stream *spooled_stream_new(struct sender *sender, const char *path);

/*
 * Sends a limited number of chunks, and adds the disk space that it frees to `freed`. Once the
 * stream has ended, frees it and returns false.
 */
bool spooled_stream_send(struct spooled_stream *stream, struct sender *sender, uint64_t *freed);

#endif
