/* A sequence of packets of records. Only its last packet is written to, and is always valid CTF. */
#ifndef CTRACE_RUNTIME_STREAM_H
#define CTRACE_RUNTIME_STREAM_H

#include <stdbool.h>
#include <sys/param.h>

#include "common/format/trace_format.h"
#include "runtime/store/channel.h"
#include "runtime/sys/append.h"

enum {
	STREAM_MAX_PACKET_BYTES = 512 << 10,
	STREAM_SLACK_BYTES = 16, /* writers store whole words, and so beyond a record's end */
	RECORD_HEADER_MAX_BYTES = 9,
};

enum stream_slot {
	STREAM_MAIN,
	STREAM_SECOND, /* the C API's, beside a recording or LTTng */
	STREAM_THIRD,  /* LTTng's, beside a recording */
	STREAM_SLOTS
};

struct stream {
	struct trace_packet *packet; /* NULL before the first record, and after the last */
	uint64_t last_ticks;         /* of the last record, or earlier */
	size_t packet_bytes;
	/* On the masked path, as in the packet's header, which another process may change. */
	uint32_t content_bytes, calls;
	size_t mapped_bytes; /* at `packet`, if the stream has a mapping of its own */
	const struct stream_storage *storage;
	uint32_t modes; /* enum trace_mode_flag, as the stream has stated them */
	bool omits_captions;
	bool takes_inspections;
	bool has_thread; /* the current thread's RECORD_THREAD is written */
	bool stopped;    /* after a loss, it takes no more records */
	union {
		struct {
			struct channel *channel;
			uint32_t control;
			uint64_t offset;      /* of the packet */
			uint64_t final_bytes; /* the size at which --last ends the file, or 0 */
			bool is_busy;         /* its packets need not start small */
		} buffered;
		struct {
			uint32_t collection; /* the number of the one that it belongs to */
			struct collected_thread *thread;
		} memory;
		struct queued_records *queued;
	};
};

/* Where the packets go: see buffered_stream.h, queued_stream.h and collection.h. */
struct stream_storage {
	/* Ends the packet, if there is one, and begins one of at least `bytes`; or else stops. */
	void (*next_packet)(struct stream *stream, size_t bytes, uint64_t ticks);
	/* Ends the packet and lets go of it. */
	void (*stop)(struct stream *stream, enum trace_loss loss);
	/* Gives the packet a new address, or else stops. The old address stays writable. */
	void (*move)(struct stream *stream);
	void (*free_moved)(struct trace_packet *packet, size_t mapped_bytes);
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

/* Here and below, `strings` ends with NULL, or is NULL. Each string keeps its zero byte. */
static inline size_t strings_bytes(const char *const *strings)
{
	size_t bytes = 0;

	for (; strings && *strings; strings++)
		bytes += strlen(*strings) + 1;
	return bytes;
}

/* Returns the end of what it wrote. For a few words, a call of memcpy() would be too slow. */
static inline uint8_t *put_fields(uint8_t *at, const void *fields, size_t bytes,
				  const char *const *strings)
{
	size_t done = 0;

	for (; done + sizeof(uint64_t) <= bytes; done += sizeof(uint64_t))
		__builtin_memcpy(at + done, (const char *)fields + done, sizeof(uint64_t));
	for (; done < bytes; done++)
		at[done] = ((const uint8_t *)fields)[done];
	at += bytes;
	for (; strings && *strings; strings++)
		at = (uint8_t *)append_text((char *)at, *strings) + 1;
	return at;
}

/* The new packet has room for `bytes` of records. The stream may stop instead. */
void stream_next_packet(struct stream *stream, size_t bytes, uint64_t ticks);

/* Returns where to write up to `bytes`, or NULL once the stream has stopped. */
uint8_t *stream_reserve(struct stream *stream, size_t bytes, uint64_t ticks);

void stream_publish(struct stream *stream, uint32_t content_bytes, uint32_t calls);

/* Publishes what was written up to `end`, in which `calls` calls begin. */
void stream_commit(struct stream *stream, const uint8_t *end, unsigned calls, uint64_t ticks);

void stream_write(struct stream *stream, enum trace_record_type type, uint64_t ticks,
		  const void *fields, size_t field_bytes, const char *const *strings);

void stream_stop(struct stream *stream, enum trace_loss loss);

/* Leaves the packet without ending it, as a forked child must. The stream is then all zero. */
void stream_abandon(struct stream *stream);

#endif
