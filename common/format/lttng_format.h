/*
 * What the LTTng providers and their reader agree on, beyond the events' own fields, which
 * runtime/lttng/call_events.h and helpers/forwarder/packed_events.h declare. See
 * docs/lttng-events.md.
 */
#ifndef CTRACE_LTTNG_FORMAT_H
#define CTRACE_LTTNG_FORMAT_H

#include "common/format/switch_format.h"
#include "common/format/trace_format.h"

enum {
	/*
	 * A thread resends its open calls after this many entries, unless its stack is very deep.
	 */
	RESTATE_ENTRIES = 2048,
	/* The most that one packed event carries: it must fit LTTng's smallest sub-buffer. */
	FRAGMENT_BYTES = 3584,
	MAX_CHUNK_BYTES = 1 << 30,
};

/*
 * A run of one stream's records, which can be decoded with no other. After this header come:
 *
 *   the preface   process, mode, thread, and the earlier definitions that the rest uses
 *   the stack     a RECORD_RESUME for each open call
 *   the records   as the recorder wrote them
 *
 * A reader that has decoded every chunk before skips the first two.
 *
 * The sender's clock is CLOCK_MONOTONIC, as LTTng's is, plus the field `epoch_ns` of its events.
 * That makes it Unix time, but by another measurement than LTTng's. Between a chunk's begin and its
 * end, ticks become that time at an even rate.
 */
struct packed_chunk {
	uint32_t version;  /* TRACE_FORMAT_VERSION */
	uint32_t checksum; /* the CRC-32 of all that follows it */
	uint32_t preface_bytes;
	uint32_t stack_bytes;
	uint32_t is_last;
	uint64_t begin_ticks;  /* for all three parts */
	int64_t begin_ns;      /* the same on the sender's clock */
	int64_t sent_until_ns; /* by this time, the sender had sent every stream's records */
	/* Format 1 lacks the rest. */
	uint32_t gaps; /* how often the recording had waited for a session */
	uint64_t
		end_ticks; /* of the last record; or 0, and then the process record's clock holds */
	int64_t end_ns;
} TRACE_PACKED;

#define CHUNK_V1_BYTES offsetof(struct packed_chunk, gaps)

#define CHUNK_CHECKED_FROM offsetof(struct packed_chunk, preface_bytes)

enum {
	SENT_BLOCK_CAPACITY = 256
};

/*
 * The next blocks of a switch file, with no unused capacity. The header's `file_bytes` is the
 * offset at which they end.
 *
 * A thread's last change is repeated before its new ones, so that any stretch of events can be read
 * alone. For a thread that keeps running, the last change is also repeated now and then.
 */
struct packed_switches {
	struct switch_header header;
	uint8_t blocks[FRAGMENT_BYTES - sizeof(struct switch_header)];
};

/* Why a session of `record` lacks calls, beyond enum trace_loss. */
enum session_loss {
	SESSION_OUTLIVED = 1 << 0,  /* a process was still running when the session ended */
	SESSION_STALLED = 1 << 1,   /* LTTng took no events for so long that the program gave up */
	SESSION_DAMAGED = 1 << 2,   /* the forwarder met records that it could not read */
	SESSION_UNREACHED = 1 << 3, /* some probed code could not load the provider */
};

/* For one bit of enum session_loss. */
static inline const char *session_loss_text(enum session_loss loss)
{
	switch (loss) {
	case SESSION_OUTLIVED:
		return "a child process ran on after the LTTng session ended";
	case SESSION_STALLED:
		return "LTTng stopped taking events, and the program ran on";
	case SESSION_DAMAGED:
		return "records were damaged on their way to LTTng";
	case SESSION_UNREACHED:
		return "a program or library could not send its events";
	}
	return "the session gave a reason that this ctrace does not know";
}

#endif
