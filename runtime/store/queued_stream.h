/* A stream whose packets wait in private memory until the LTTng provider has sent them. */
#ifndef CTRACE_QUEUED_STREAM_H
#define CTRACE_QUEUED_STREAM_H

#include "runtime/session/lttng_provider.h"
#include "runtime/store/stream.h"

struct queued_records {
	struct event_queue queue;
	struct event_block *first, *last;
};

/* All of these need the masked path. */

void queued_stream_begin(struct stream *stream, struct queued_records *records);

/* These two must not interrupt the provider. */
void queued_records_free_sent(struct queued_records *records);
void queued_records_discard(struct queued_records *records);

#endif
