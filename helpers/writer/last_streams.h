/* --last: a thread's records go into a chain of small streams, and the oldest are deleted. */
#ifndef CTRACE_LAST_STREAMS_H
#define CTRACE_LAST_STREAMS_H

#include "helpers/writer/stream_file.h"

/* A channel's ended streams, oldest first. They stay locked while its process lives. */
struct last_streams {
	uint32_t count;
	struct stream_file ended[LAST_STREAMS];
};

/* Takes over an ended stream, and zeroes `file`. */
void last_streams_keep(struct last_streams *last, struct stream_file *file);

/* Deletes the oldest, so that one more fits. */
void last_streams_make_room(struct last_streams *last, struct output *output);

/* Gives a stream's first records the number of the stream that it continues. */
void last_streams_link(const struct last_streams *last, struct trace_packet *packet);

void last_streams_unlock(struct last_streams *last);

/* At --max-size: deletes the oldest stream of a process that has ended. Returns false if none. */
bool last_streams_evict(struct output *output);

#endif
