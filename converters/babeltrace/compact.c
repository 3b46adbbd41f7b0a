#include "converters/babeltrace/compact.h"

#include "common/format/record.h"
#include "converters/readers/ctf/status.h"
#include "converters/readers/lttng/fields.h"
#include "converters/streams/decoder.h"

struct compact_stream {
	struct decoder *decoder; /* NULL once it has failed */
	uint32_t number;
	uint64_t ticks;
	bool may_wait; /* its last record was an entry */
};

struct compact {
	struct run *run;
	struct trace *trace;
	struct consumer *consumer;
	GHashTable *streams; /* by bt_stream */
	GPtrArray *entered;  /* the streams that have had an entry since the last flush */
	GByteArray *record;
	GHashTable *numbers;          /* of the streams */
	GHashTable *previous_numbers; /* of their predecessors, under --last */
	bool found;
};

static void free_stream(void *data)
{
	struct compact_stream *stream = data;

	if (stream->decoder)
		decoder_finish(stream->decoder, 0);
	g_free(stream);
}

struct compact *compact_new(struct run *run, struct trace *trace, struct consumer *consumer)
{
	struct compact *compact = g_new(struct compact, 1);

	*compact =
		(struct compact){ .run = run,
				  .trace = trace,
				  .consumer = consumer,
				  .streams = g_hash_table_new_full(NULL, NULL, NULL, free_stream),
				  .entered = g_ptr_array_new(),
				  .numbers = g_hash_table_new(NULL, NULL),
				  .previous_numbers = g_hash_table_new(NULL, NULL),
				  .record = g_byte_array_new() };
	return compact;
}

/* The metadata declares each record's exact layout, so one function can encode every type. */
static void put_field(GByteArray *to, const bt_field *field)
{
	const bt_field_class *class = bt_field_borrow_class_const(field);
	bt_field_class_type type = bt_field_class_get_type(class);

	if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_INTEGER)) {
		uint64_t value = field_integer(field);

		g_byte_array_append(to, (const uint8_t *)&value,
				    bt_field_class_integer_get_field_value_range(class) / 8);
	} else if (type == BT_FIELD_CLASS_TYPE_STRING) {
		g_byte_array_append(to, (const uint8_t *)field_string(field),
				    bt_field_string_get_length(field) + 1);
	} else if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_ARRAY)) {
		for (uint64_t i = 0; i < bt_field_array_get_length(field); i++)
			put_field(to, bt_field_array_borrow_element_field_by_index_const(field, i));
	} else if (type == BT_FIELD_CLASS_TYPE_STRUCTURE) {
		for (uint64_t i = 0; i < bt_field_class_structure_get_member_count(class); i++)
			put_field(to,
				  bt_field_structure_borrow_member_field_by_index_const(field, i));
	}
}

static void begin_record(GByteArray *record, uint64_t type, uint64_t ticks)
{
	g_byte_array_set_size(record, 1 + sizeof ticks);
	record->data[0] = type << TRACE_FORM_BITS | FORM_LONG;
	memcpy(record->data + 1, &ticks, sizeof ticks);
}

static void feed(struct compact *compact, struct compact_stream *stream)
{
	struct error error;

	if (!stream->decoder || decoder_feed(stream->decoder, compact->record->data,
					     compact->record->len, stream->ticks, &error) == 0)
		return;
	run_lose(compact->run,
		 "a file trace's stream is damaged, or was trimmed before its definitions: %s",
		 error.message);
	decoder_finish(g_steal_pointer(&stream->decoder), 0);
}

static void take_mode(struct compact *compact, const bt_field *fields)
{
	uint32_t previous = field_number(fields, "previous_stream");

	if (previous != TRACE_NO_STREAM)
		g_hash_table_add(compact->previous_numbers, GUINT_TO_POINTER(previous));
	if (field_number(fields, "flags") & MODE_SUMMARY)
		run_lose(compact->run, "a summary has no events; read it with 'ctrace report'");
}

static void take_packet(struct compact *compact, struct compact_stream *stream,
			const bt_packet *packet)
{
	const bt_field *context = bt_packet_borrow_context_field_const(packet);

	stream->number = field_number(context, "stream");
	g_hash_table_add(compact->numbers, GUINT_TO_POINTER(stream->number));
	if (field_number(context, "state") == PACKET_STOPPED)
		run_lose(compact->run, "recording stopped early; 'ctrace info' says why");
}

static void take_event(struct compact *compact, struct compact_stream *stream,
		       const bt_message *message)
{
	const bt_event *event = bt_message_event_borrow_event_const(message);
	const bt_field *fields = bt_event_borrow_payload_field_const(event);
	uint64_t type = bt_event_class_get_id(bt_event_borrow_class_const(event));
	const struct record_layout *layout = record_layout(type);

	stream->ticks = bt_clock_snapshot_get_value(
		bt_message_event_borrow_default_clock_snapshot_const(message));
	stream->may_wait =
		layout && (layout->effect == EFFECT_PUSH || layout->effect == EFFECT_REENTER);
	if (stream->may_wait && !g_ptr_array_find(compact->entered, stream, NULL))
		g_ptr_array_add(compact->entered, stream);
	if (type == RECORD_MODE)
		take_mode(compact, fields);
	begin_record(compact->record, type, stream->ticks);
	if (fields)
		put_field(compact->record, fields);
	feed(compact, stream);
}

void compact_flush(struct compact *compact)
{
	const uint64_t no_time = 0;

	for (guint i = 0; i < compact->entered->len; i++) {
		struct compact_stream *stream = compact->entered->pdata[i];

		if (!stream->may_wait)
			continue;
		stream->may_wait = false;
		begin_record(compact->record, RECORD_PAUSE, stream->ticks);
		g_byte_array_append(compact->record, (const uint8_t *)&no_time, sizeof no_time);
		feed(compact, stream);
	}
	g_ptr_array_set_size(compact->entered, 0);
}

static void begin_stream(struct compact *compact, const bt_stream *source)
{
	const bt_trace *trace = bt_stream_borrow_trace_const(source);

	if (strcmp(environment_text(trace, "tracer_name"), "ctrace") != 0 ||
	    !bt_stream_class_borrow_default_clock_class_const(bt_stream_borrow_class_const(source)))
		return;
	struct compact_stream *stream = g_new0(struct compact_stream, 1);
	uint64_t version = environment_number(trace, "ctrace_format");

	compact->found = true;
	if (TRACE_FORMAT_IS_KNOWN(version))
		stream->decoder = decoder_new(compact->run, compact->trace, compact->consumer,
					      (struct decoder_options){ .version = version });
	if (!stream->decoder)
		run_lose(compact->run, "a file trace is in a newer format; upgrade ctrace");
	g_hash_table_insert(compact->streams, (void *)source, stream);
}

static void end_stream(struct compact *compact, struct compact_stream *stream,
		       const bt_stream *source)
{
	/* source.ctf.fs names a stream by its file's path. */
	g_autofree char *folder = g_path_get_dirname(bt_stream_get_name(source) ?: "");

	if (stream->decoder)
		decoder_take_last_counts(stream->decoder, folder, stream->number);
	g_ptr_array_remove_fast(compact->entered, stream);
	g_hash_table_remove(compact->streams, source);
}

bool compact_take(struct compact *compact, const bt_message *message)
{
	const bt_stream *source = message_stream(message);
	bt_message_type type = bt_message_get_type(message);

	if (type == BT_MESSAGE_TYPE_STREAM_BEGINNING)
		begin_stream(compact, source);
	struct compact_stream *stream = g_hash_table_lookup(compact->streams, source);

	if (!stream)
		return false;
	if (type == BT_MESSAGE_TYPE_EVENT) {
		take_event(compact, stream, message);
	} else if (type == BT_MESSAGE_TYPE_PACKET_BEGINNING) {
		take_packet(compact, stream,
			    bt_message_packet_beginning_borrow_packet_const(message));
	} else if (type == BT_MESSAGE_TYPE_STREAM_END) {
		end_stream(compact, stream, source);
	}
	return true;
}

static gboolean is_not_among(void *number, void *value, void *numbers)
{
	(void)value;
	return !g_hash_table_contains(numbers, number);
}

bool compact_finish(struct compact *compact)
{
	bool found = compact->found;

	if (g_hash_table_foreach_remove(compact->previous_numbers, is_not_among, compact->numbers))
		run_lose(compact->run, "%s", status_loss_text(LOSS_OVERWRITTEN));
	g_hash_table_unref(compact->numbers);
	g_hash_table_unref(compact->previous_numbers);
	g_hash_table_unref(compact->streams);
	g_ptr_array_unref(compact->entered);
	g_byte_array_unref(compact->record);
	g_free(compact);
	return found;
}
