/* The events of the provider `ctrace_packed`. LTTng-UST's macros read this file several times. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER ctrace_packed
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "helpers/forwarder/packed_events.h"

#if !defined(CTRACE_PACKED_EVENTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define CTRACE_PACKED_EVENTS_H

#include <lttng/tracepoint.h>

#include "helpers/forwarder/forwarder.h"

/*
 * Bytes are sent as 64-bit words, because Babeltrace's reading time grows with the number of
 * elements. The count has only 16 bits, because Babeltrace allocates as much as a damaged count
 * asks for.
 */

/* clang-format off */
LTTNG_UST_TRACEPOINT_EVENT(ctrace_packed, records,
	LTTNG_UST_TP_ARGS(const struct forwarder *, forwarder,
			  uint32_t, stream, uint32_t, chunk, uint32_t, offset,
			  uint32_t, size, uint8_t, has_switches, const uint64_t *, words,
			  uint32_t, count),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer_hex(uint64_t, sender, forwarder->id)
		lttng_ust_field_integer(int64_t, epoch_ns, forwarder->epoch_ns)
		lttng_ust_field_integer(uint32_t, stream_number, stream)
		lttng_ust_field_integer(uint32_t, chunk, chunk)
		lttng_ust_field_integer(uint32_t, offset, offset)
		lttng_ust_field_integer(uint32_t, chunk_size, size)
		lttng_ust_field_integer(uint8_t, has_switches, has_switches)
		lttng_ust_field_sequence_hex(uint64_t, words, words, uint16_t, count)
	)
)

LTTNG_UST_TRACEPOINT_EVENT(ctrace_packed, status,
	LTTNG_UST_TP_ARGS(uint64_t, forwarder, uint32_t, recording, uint32_t, first_note,
			  const uint64_t *, words, uint32_t, count),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer_hex(uint64_t, sender, forwarder)
		lttng_ust_field_integer(uint32_t, recording, recording)
		lttng_ust_field_integer(uint32_t, first_note, first_note)
		lttng_ust_field_sequence_hex(uint64_t, words, words, uint16_t, count)
	)
)

LTTNG_UST_TRACEPOINT_EVENT(ctrace_packed, switches,
	LTTNG_UST_TP_ARGS(const struct forwarder *, forwarder,
			  uint32_t, file_number, uint8_t, is_last,
			  const uint64_t *, words, uint32_t, count),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer_hex(uint64_t, sender, forwarder->id)
		lttng_ust_field_integer(int64_t, epoch_ns, forwarder->epoch_ns)
		lttng_ust_field_integer(uint32_t, file_number, file_number)
		lttng_ust_field_integer(uint8_t, is_last, is_last)
		lttng_ust_field_sequence_hex(uint64_t, words, words, uint16_t, count)
	)
)

LTTNG_UST_TRACEPOINT_EVENT(ctrace_packed, progress,
	LTTNG_UST_TP_ARGS(const struct forwarder *, forwarder),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer_hex(uint64_t, sender, forwarder->id)
		lttng_ust_field_integer(int64_t, epoch_ns, forwarder->epoch_ns)
		lttng_ust_field_integer(uint64_t, sent_until_ns, forwarder->sent_until_ns)
		lttng_ust_field_integer(uint32_t, gaps, forwarder->gaps)
	)
)

/* These two events are the first and the last of a session of `record`. */
LTTNG_UST_TRACEPOINT_EVENT(ctrace_packed, begin,
	LTTNG_UST_TP_ARGS(uint8_t, is_packed),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer(uint8_t, is_packed, is_packed)
	)
)

LTTNG_UST_TRACEPOINT_EVENT(ctrace_packed, end,
	LTTNG_UST_TP_ARGS(uint64_t, events, uint32_t, losses, uint32_t, modules,
			  const struct trace_note *, reaped),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer(uint64_t, events_offered, events)
		lttng_ust_field_integer_hex(uint32_t, losses, losses)
		lttng_ust_field_integer(uint32_t, modules, modules)
		lttng_ust_field_integer(uint32_t, pid, reaped->pid)
		lttng_ust_field_integer(uint32_t, wait_status, reaped->wait_status)
		lttng_ust_field_integer(uint64_t, utime_ns, reaped->utime_ns)
		lttng_ust_field_integer(uint64_t, stime_ns, reaped->stime_ns)
	)
)
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
