#include "converters/writers/perfetto/packets.h"

#include "converters/writers/numbering.h"

enum {
	SHARED_SEQUENCE = 1
};

static inline void begin_packet(struct packets *packets, uint32_t sequence)
{
	packets->packet_start = proto_begin(packets->bytes, TRACE_FIELD_PACKET);
	proto_number(packets->bytes, PACKET_SEQUENCE_ID, sequence);
}

static void begin_first_packet(struct packets *packets)
{
	begin_packet(packets, ++packets->latest_sequence);
	proto_number(packets->bytes, PACKET_SEQUENCE_FLAGS, SEQUENCE_STATE_CLEARED);
}

void packets_init(struct packets *packets, FILE *out, bool *failed)
{
	*packets = (struct packets){ out, g_string_new(NULL), g_string_new(NULL),
				     .latest_sequence = SHARED_SEQUENCE - 1 };
	packets->failed = failed;
	begin_first_packet(packets);
	proto_end(packets->bytes, packets->packet_start);
}

void packets_flush(struct packets *packets)
{
	*packets->failed |= !proto_flush(packets->bytes, packets->out);
}

void packets_clear(struct packets *packets)
{
	g_string_free(packets->bytes, TRUE);
	g_string_free(packets->interned, TRUE);
}

static void add_clock_at_zero(GString *bytes, unsigned id)
{
	size_t clock = proto_begin(bytes, SNAPSHOT_CLOCK);

	proto_number(bytes, CLOCK_FIELD_ID, id);
	proto_number(bytes, CLOCK_FIELD_TIMESTAMP, 0);
	proto_number(bytes, CLOCK_FIELD_IS_INCREMENTAL, id == SEQUENCE_CLOCK);
	proto_end(bytes, clock);
}

struct sequence *sequence_new(struct packets *packets, uint64_t track)
{
	struct sequence *sequence = g_new(struct sequence, 1);
	GString *bytes = packets->bytes;

	begin_first_packet(packets);

	size_t defaults = proto_begin(bytes, PACKET_DEFAULTS);
	size_t event = proto_begin(bytes, DEFAULTS_TRACK_EVENT);

	proto_number(bytes, EVENT_TRACK_UUID, track);
	proto_end(bytes, event);
	proto_number(bytes, DEFAULTS_CLOCK_ID, SEQUENCE_CLOCK);
	proto_end(bytes, defaults);
	packets->message_start = proto_begin(bytes, PACKET_CLOCK_SNAPSHOT);
	add_clock_at_zero(bytes, TRACE_CLOCK);
	add_clock_at_zero(bytes, SEQUENCE_CLOCK);
	packets_end(packets);
	*sequence = (struct sequence){ packets->latest_sequence, 0, g_hash_table_new(NULL, NULL) };
	return sequence;
}

void sequence_free(struct sequence *sequence)
{
	g_hash_table_unref(sequence->iids);
	g_free(sequence);
}

bool sequence_intern(struct sequence *sequence, const void *key, uint32_t *iid)
{
	bool is_new = number_address(sequence->iids, key, iid);

	++*iid; /* 0 means none */
	return is_new;
}

size_t packets_begin_entry(struct packets *packets, enum interned_field field, uint32_t iid,
			   const char *text)
{
	size_t entry = proto_begin(packets->interned, field);

	proto_number(packets->interned, ENTRY_IID, iid);
	proto_text(packets->interned, ENTRY_TEXT, text);
	return entry;
}

static inline void begin_event(struct packets *packets, uint32_t sequence, uint64_t timestamp,
			       enum event_type type)
{
	begin_packet(packets, sequence);
	proto_number(packets->bytes, PACKET_TIMESTAMP, timestamp);
	packets->message_start = proto_begin(packets->bytes, PACKET_TRACK_EVENT);
	proto_number(packets->bytes, EVENT_TYPE, type);
}

void packets_begin_event(struct packets *packets, struct sequence *sequence, uint64_t time_ns,
			 enum event_type type)
{
	begin_event(packets, sequence->id, time_ns - sequence->latest_ns, type);
	sequence->latest_ns = time_ns;
}

void packets_begin_shared_event(struct packets *packets, uint64_t track, uint64_t time_ns,
				enum event_type type)
{
	begin_event(packets, SHARED_SEQUENCE, time_ns, type);
	proto_number(packets->bytes, EVENT_TRACK_UUID, track);
}

void packets_begin_track(struct packets *packets, uint64_t track)
{
	begin_packet(packets, SHARED_SEQUENCE);
	packets->message_start = proto_begin(packets->bytes, PACKET_TRACK_DESCRIPTOR);
	proto_number(packets->bytes, TRACK_UUID, track);
}

void packets_end(struct packets *packets)
{
	GString *bytes = packets->bytes;

	proto_end(bytes, packets->message_start);
	if (packets->interned->len) {
		size_t interned = proto_begin(bytes, PACKET_INTERNED_DATA);

		g_string_append_len(bytes, packets->interned->str, (gssize)packets->interned->len);
		proto_end(bytes, interned);
		g_string_truncate(packets->interned, 0);
	}
	proto_end(bytes, packets->packet_start);
	*packets->failed |= !proto_flush_if_full(bytes, packets->out);
}

static size_t begin_annotation(struct packets *packets, struct sequence *sequence, const char *name)
{
	size_t annotation = proto_begin(packets->bytes, EVENT_ANNOTATION);
	uint32_t iid;

	if (!sequence) {
		proto_text(packets->bytes, ANNOTATION_NAME, name);
		return annotation;
	}
	if (sequence_intern(sequence, name, &iid))
		proto_end(packets->interned,
			  packets_begin_entry(packets, INTERNED_ANNOTATION_NAME, iid, name));
	proto_number(packets->bytes, ANNOTATION_NAME_IID, iid);
	return annotation;
}

void packets_add_flag(struct packets *packets, struct sequence *sequence, const char *name)
{
	size_t annotation = begin_annotation(packets, sequence, name);

	proto_number(packets->bytes, ANNOTATION_BOOL, true);
	proto_end(packets->bytes, annotation);
}

void packets_add_number(struct packets *packets, struct sequence *sequence, const char *name,
			int64_t value)
{
	size_t annotation = begin_annotation(packets, sequence, name);

	proto_number(packets->bytes, ANNOTATION_INT, value);
	proto_end(packets->bytes, annotation);
}

void packets_add_text(struct packets *packets, struct sequence *sequence, const char *name,
		      const char *text)
{
	size_t annotation = begin_annotation(packets, sequence, name);

	proto_text(packets->bytes, ANNOTATION_STRING, text);
	proto_end(packets->bytes, annotation);
}
