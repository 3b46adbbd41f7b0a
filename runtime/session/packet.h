/* What the recorder and the writer both do to a stream's packets. */
#ifndef CTRACE_PACKET_H
#define CTRACE_PACKET_H

#include <sys/param.h>

#include "common/format/trace_format.h"
#include "runtime/machine/machine.h"

static inline struct trace_packet packet_empty(size_t bytes)
{
	return (struct trace_packet){ .magic = TRACE_PACKET_MAGIC,
				      .packet_bits = bytes * 8,
				      .content_bits = sizeof(struct trace_packet) * 8 };
}

/* The header's content_bits and calls, which are read and written together as one word. */
struct packet_progress {
	uint32_t content_bytes;
	uint32_t calls;
};

typedef uint64_t packet_word __attribute__((may_alias));

static inline packet_word *packet_progress_word(const struct trace_packet *packet)
{
	return (packet_word *)((char *)packet + offsetof(struct trace_packet, content_bits));
}

static inline void packet_publish(struct trace_packet *packet, size_t content_bytes, uint64_t calls)
{
	/* Release: the records are there before the length says so. */
	__atomic_store_n(packet_progress_word(packet), content_bytes * 8 | calls << 32,
			 __ATOMIC_RELEASE);
}

/* For a packet that another thread may be writing. */
static inline struct packet_progress packet_read_progress(const struct trace_packet *packet)
{
	uint64_t word = __atomic_load_n(packet_progress_word(packet), __ATOMIC_ACQUIRE);

	return (struct packet_progress){ (uint32_t)word / 8, word >> 32 };
}

#endif
