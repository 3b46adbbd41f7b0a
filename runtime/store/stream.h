/* A stream file, written through a mapping of its last packet. At every moment it is valid CTF. */
#ifndef CTRACE_STREAM_H
#define CTRACE_STREAM_H

#include <stdbool.h>
#include <sys/param.h>

#include "common/format/trace_format.h"

enum {
	STREAM_MAX_PACKET_BYTES = 512 << 10,
	STREAM_SLACK_BYTES = 16, /* writers store whole words, and so beyond a record's end */
	RECORD_HEADER_MAX_BYTES = 9,
};

struct stream {
	struct trace_packet *packet; /* NULL before the first record, and after the last */
	uint64_t last_ticks;         /* of the last record, or earlier */
	size_t mapped_bytes;
	uint64_t offset;      /* of the packet in the file */
	uint64_t final_bytes; /* at which --last ends it, or 0 */
	bool is_busy;         /* its packets need not start small */
	bool stopped;         /* for good; the status file says why */
};

/* Returns the header's length. It may write RECORD_HEADER_MAX_BYTES. */
static inline size_t record_header(uint8_t *at, enum trace_record_type type, uint64_t ticks,
				   uint64_t last_ticks)
{
	uint16_t low = ticks << TRACE_FORM_BITS;

	if (ticks - last_ticks >= TRACE_SHORT_TIME_SPAN) {
		at[0] = type << TRACE_FORM_BITS | FORM_LONG;
		__builtin_memcpy(at + 1, &ticks, sizeof ticks);
		return 1 + sizeof ticks;
	}
	low |= type == RECORD_ENTRY ? FORM_ENTRY : type == RECORD_EXIT ? FORM_EXIT : FORM_SHORT;
	__builtin_memcpy(at, &low, sizeof low);
	at[sizeof low] = type;
	return sizeof low + (type != RECORD_ENTRY && type != RECORD_EXIT);
}

/*
 * Returns where to write up to `bytes`, or NULL once the stream has stopped. The first call makes
 * the file.
 */
uint8_t *stream_reserve(struct stream *stream, size_t bytes, uint64_t ticks);

/* Publishes what was written up to `end`, in which `calls` calls begin. */
void stream_commit(struct stream *stream, const uint8_t *end, unsigned calls, uint64_t ticks);

/* `strings` ends with NULL, or is NULL. */
void stream_write(struct stream *stream, enum trace_record_type type, uint64_t ticks,
		  const void *fields, size_t field_bytes, const char *const *strings);

/* Ends the file and gives back its unused room. Returns its size. */
uint64_t stream_finish(struct stream *stream);

void stream_stop(struct stream *stream, enum trace_loss loss);

/* Maps the packet at a new address, or stops. The old address then leads to memory of no use. */
void stream_move(struct stream *stream);

/* For a forked child: lets go of the parent's file without touching it. */
void stream_abandon(struct stream *stream);

#endif
