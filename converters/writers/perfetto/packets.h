/*
 * Frames the packets of a Perfetto trace.
 *
 * Each packet belongs to a sequence. A thread's own sequence makes its calls small: their track
 * goes without saying, a time is the difference from the one before, and a name is given once and
 * then has a number. All other packets are in the shared sequence, and spell these out.
 */
#ifndef CTRACE_PERFETTO_PACKETS_H
#define CTRACE_PERFETTO_PACKETS_H

#include "converters/writers/perfetto/schema.h"
#include "converters/writers/protobuf/protobuf.h"

struct sequence {
	uint32_t id;
	uint64_t latest_ns;
	GHashTable *iids; /* by the address of what was interned */
};

struct packets {
	FILE *out;
	GString *bytes;    /* the open message's fields go here */
	GString *interned; /* fields of InternedData, which join the open packet at its end */
	size_t packet_start, message_start;
	uint32_t latest_sequence;
	bool *failed; /* is set when a write fails */
};

void packets_init(struct packets *packets, FILE *out, bool *failed);
void packets_flush(struct packets *packets);
void packets_clear(struct packets *packets);

/* A sequence for events on one track. */
struct sequence *sequence_new(struct packets *packets, uint64_t track);
void sequence_free(struct sequence *sequence);

/*
 * Gives the number of `key` in the sequence. Returns true if it is new, and so must be added to
 * packets.interned.
 */
bool sequence_intern(struct sequence *sequence, const void *key, uint32_t *iid);

/* Begins an entry of packets.interned. Pass the result to proto_end(). */
size_t packets_begin_entry(struct packets *packets, enum interned_field field, uint32_t iid,
			   const char *text);

/* Each of these three opens a message, to which the caller adds fields until packets_end(). */

/* A sequence's times must not go back. */
void packets_begin_event(struct packets *packets, struct sequence *sequence, uint64_t time_ns,
			 enum event_type type);
void packets_begin_shared_event(struct packets *packets, uint64_t track, uint64_t time_ns,
				enum event_type type);
void packets_begin_track(struct packets *packets, uint64_t track);

void packets_end(struct packets *packets);

/*
 * Each adds an argument to the open event. With a sequence, `name` is interned, and so must be a
 * constant. Without, it is spelled out.
 */
void packets_add_flag(struct packets *packets, struct sequence *sequence, const char *name);
void packets_add_number(struct packets *packets, struct sequence *sequence, const char *name,
			int64_t value);
void packets_add_text(struct packets *packets, struct sequence *sequence, const char *name,
		      const char *text);

#endif
