/* Puts packed events together into chunks, and decodes those. See struct packed_chunk. */
#ifndef CTRACE_LTTNG_PACKED_H
#define CTRACE_LTTNG_PACKED_H

#include "common/format/lttng_format.h"
#include "converters/model/call.h"
#include "converters/readers/lttng/fields.h"

struct packed;
struct packed_stream;

struct chunk {
	struct packed_chunk header;
	struct packed_stream *stream;
	uint32_t number;
	uint32_t header_bytes;
	GByteArray *bytes;
};

struct packed *packed_new(struct run *run, struct trace *trace, struct consumer *consumer);

/*
 * What turns the times in one of the provider's events into those that LTTng gives its own: the
 * system's time may have been set between the sender's measurement and LTTng's. 0 if it is unknown.
 */
int64_t packed_clock_shift(const bt_event *event);

/* Takes any of the provider's events, before the function for its kind does. */
void packed_follow_clock(struct packed *packed, const bt_event *event);

/* Each of the next four takes the event that it is named after. */

/* Returns the chunk that this fragment completes, if any. */
struct chunk *packed_records(struct packed *packed, const bt_field *fields);
void packed_begin(struct packed *packed);
void packed_status(struct packed *packed, const bt_field *fields);
void packed_progress(struct packed *packed, const bt_field *fields, int64_t unix_ns);

/* A stream's chunks must come in order. Frees the chunk. */
void packed_decode(struct packed *packed, struct chunk *chunk);
void chunk_free(struct chunk *chunk);

/*
 * The Unix time up to which all records have arrived. Senders that have been silent since
 * `since_ns` are ignored.
 */
int64_t packed_complete_until(const struct packed *packed, int64_t since_ns);

/* Frees `packed`. Returns whether the start of any stream was missing. */
bool packed_finish(struct packed *packed);

#endif
