/* --last: a thread's records go into a chain of small streams, and the oldest are deleted. */
#ifndef CTRACE_FLIGHT_RECORDER_H
#define CTRACE_FLIGHT_RECORDER_H

#include "runtime/store/stream.h"

enum {
	FLIGHT_STREAMS = 4, /* including the one being written */
};

struct flight_recorder {
	uint32_t count;
	struct {
		uint32_t number;
		uint64_t bytes;
	} ended[FLIGHT_STREAMS]; /* oldest first */
};

/* Sets the size at which the stream ends. Call it again once the open calls are resumed. */
void flight_plan(const struct flight_recorder *flight, struct stream *stream);

bool flight_is_full(const struct stream *stream);

/* Returns the stream's number, or TRACE_NO_STREAM if it has stopped. */
uint32_t flight_end_stream(struct flight_recorder *flight, struct stream *stream);

#endif
