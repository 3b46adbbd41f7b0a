#include "converters/readers/lttng/fields.h"

#include <inttypes.h>

enum {
	MAX_ELEMENTS_SHOWN = 64
};

static bool is_a(const bt_field *field, bt_field_class_type type)
{
	return field && bt_field_class_type_is(bt_field_get_class_type(field), type);
}

static const bt_field *member(const bt_field *structure, const char *name)
{
	return structure ? bt_field_structure_borrow_member_field_by_name_const(structure, name)
			 : NULL;
}

uint64_t field_integer(const bt_field *field)
{
	if (is_a(field, BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER))
		return bt_field_integer_unsigned_get_value(field);
	if (is_a(field, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER))
		return bt_field_integer_signed_get_value(field);
	return 0;
}

uint64_t field_number(const bt_field *structure, const char *name)
{
	return field_integer(member(structure, name));
}

/* Babeltrace 2.0.4 reuses events, and leaves an earlier text in a string whose length is 0. */
const char *field_string(const bt_field *field)
{
	return is_a(field, BT_FIELD_CLASS_TYPE_STRING) && bt_field_string_get_length(field)
		       ? bt_field_string_get_value(field)
		       : "";
}

const char *field_text(const bt_field *structure, const char *name)
{
	return field_string(member(structure, name));
}

void field_wipe_stale_texts(const bt_field *structure)
{
	uint64_t count = structure ? bt_field_class_structure_get_member_count(
					     bt_field_borrow_class_const(structure))
				   : 0;

	for (uint64_t i = 0; i < count; i++) {
		const bt_field *field =
			bt_field_structure_borrow_member_field_by_index_const(structure, i);

		if (is_a(field, BT_FIELD_CLASS_TYPE_STRING) && !*field_string(field) &&
		    *bt_field_string_get_value(field))
			bt_field_string_set_value((bt_field *)field, "");
	}
}

void field_array(const bt_field *structure, const char *name, size_t element_bytes, GByteArray *to)
{
	const bt_field *array = member(structure, name);
	uint64_t count =
		is_a(array, BT_FIELD_CLASS_TYPE_ARRAY) ? bt_field_array_get_length(array) : 0;
	guint start = to->len;

	if (!count || !is_a(bt_field_array_borrow_element_field_by_index_const(array, 0),
			    BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER))
		return;
	/* Storing a whole word each time is faster than a copy of variable size. */
	g_byte_array_set_size(to, start + count * element_bytes + sizeof(uint64_t));
	for (uint64_t i = 0; i < count; i++) {
		uint64_t word = bt_field_integer_unsigned_get_value(
			bt_field_array_borrow_element_field_by_index_const(array, i));

		memcpy(to->data + start + i * element_bytes, &word, sizeof word);
	}
	g_byte_array_set_size(to, start + count * element_bytes);
}

static void format_integer(const bt_field *field, GString *to)
{
	bool is_signed = is_a(field, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER);
	uint64_t value = field_integer(field);
	bt_field_class_enumeration_mapping_label_array labels;
	uint64_t label_count = 0;

	if (is_a(field, BT_FIELD_CLASS_TYPE_SIGNED_ENUMERATION))
		bt_field_enumeration_signed_get_mapping_labels(field, &labels, &label_count);
	else if (is_a(field, BT_FIELD_CLASS_TYPE_UNSIGNED_ENUMERATION))
		bt_field_enumeration_unsigned_get_mapping_labels(field, &labels, &label_count);
	if (label_count)
		g_string_append(to, labels[0]);
	else if (bt_field_class_integer_get_preferred_display_base(bt_field_borrow_class_const(
			 field)) == BT_FIELD_CLASS_INTEGER_PREFERRED_DISPLAY_BASE_HEXADECIMAL)
		g_string_append_printf(to, "0x%" PRIx64, value);
	else
		g_string_append_printf(to, is_signed ? "%" PRId64 : "%" PRIu64, value);
}

static void format_array(const bt_field *field, GString *to)
{
	uint64_t count = bt_field_array_get_length(field);

	g_string_append_c(to, '[');
	for (uint64_t i = 0; i < MIN(count, MAX_ELEMENTS_SHOWN); i++) {
		g_string_append(to, i ? ", " : "");
		field_format(bt_field_array_borrow_element_field_by_index_const(field, i), to);
	}
	g_string_append(to, count > MAX_ELEMENTS_SHOWN ? ", …]" : "]");
}

#if LATEST_MIP >= 1
static void format_blob(const bt_field *field, GString *to)
{
	uint64_t count = bt_field_blob_get_length(field);

	for (uint64_t i = 0; i < MIN(count, MAX_ELEMENTS_SHOWN); i++)
		g_string_append_printf(to, "%02x", bt_field_blob_get_data_const(field)[i]);
	g_string_append(to, count > MAX_ELEMENTS_SHOWN ? "…" : "");
}
#endif

static void format_structure(const bt_field *field, GString *to)
{
	const bt_field_class *class = bt_field_borrow_class_const(field);

	g_string_append_c(to, '{');
	for (uint64_t i = 0; i < bt_field_class_structure_get_member_count(class); i++) {
		g_string_append_printf(
			to, "%s%s=", i ? ", " : "",
			bt_field_class_structure_member_get_name(
				bt_field_class_structure_borrow_member_by_index_const(class, i)));
		field_format(bt_field_structure_borrow_member_field_by_index_const(field, i), to);
	}
	g_string_append_c(to, '}');
}

void field_format(const bt_field *field, GString *to)
{
	if (is_a(field, BT_FIELD_CLASS_TYPE_INTEGER))
		format_integer(field, to);
	else if (is_a(field, BT_FIELD_CLASS_TYPE_STRING))
		g_string_append(to, field_string(field));
	else if (is_a(field, BT_FIELD_CLASS_TYPE_SINGLE_PRECISION_REAL))
		g_string_append_printf(to, "%.7g", bt_field_real_single_precision_get_value(field));
	else if (is_a(field, BT_FIELD_CLASS_TYPE_DOUBLE_PRECISION_REAL))
		g_string_append_printf(to, "%.15g",
				       bt_field_real_double_precision_get_value(field));
	else if (is_a(field, BT_FIELD_CLASS_TYPE_BOOL))
		g_string_append(to, bt_field_bool_get_value(field) ? "true" : "false");
	else if (is_a(field, BT_FIELD_CLASS_TYPE_BIT_ARRAY))
		g_string_append_printf(to, "0x%" PRIx64,
				       bt_field_bit_array_get_value_as_integer(field));
	else if (is_a(field, BT_FIELD_CLASS_TYPE_ARRAY))
		format_array(field, to);
	else if (is_a(field, BT_FIELD_CLASS_TYPE_STRUCTURE))
		format_structure(field, to);
	else if (is_a(field, BT_FIELD_CLASS_TYPE_VARIANT))
		field_format(bt_field_variant_borrow_selected_option_field_const(field), to);
	else if (is_a(field, BT_FIELD_CLASS_TYPE_OPTION))
		field_format(bt_field_option_borrow_field_const(field), to);
#if LATEST_MIP >= 1
	else if (is_a(field, BT_FIELD_CLASS_TYPE_BLOB))
		format_blob(field, to);
#endif
}

uint64_t environment_number(const bt_trace *trace, const char *name)
{
	const bt_value *value = bt_trace_borrow_environment_entry_value_by_name_const(trace, name);

	return value && bt_value_is_signed_integer(value) ? bt_value_integer_signed_get(value) : 0;
}

const char *environment_text(const bt_trace *trace, const char *name)
{
	const bt_value *value = bt_trace_borrow_environment_entry_value_by_name_const(trace, name);

	return value && bt_value_is_string(value) ? bt_value_string_get(value) : "";
}

int64_t snapshot_time(const bt_clock_snapshot *snapshot)
{
	int64_t unix_ns = 0;

	if (bt_clock_snapshot_get_ns_from_origin(snapshot, &unix_ns) < 0)
		bt_current_thread_clear_error();
	return unix_ns;
}

const bt_stream *message_stream(const bt_message *message)
{
	switch (bt_message_get_type(message)) {
	case BT_MESSAGE_TYPE_EVENT:
		return bt_event_borrow_stream_const(bt_message_event_borrow_event_const(message));
	case BT_MESSAGE_TYPE_STREAM_BEGINNING:
		return bt_message_stream_beginning_borrow_stream_const(message);
	case BT_MESSAGE_TYPE_STREAM_END:
		return bt_message_stream_end_borrow_stream_const(message);
	case BT_MESSAGE_TYPE_PACKET_BEGINNING:
		return bt_packet_borrow_stream_const(
			bt_message_packet_beginning_borrow_packet_const(message));
	case BT_MESSAGE_TYPE_PACKET_END:
		return bt_packet_borrow_stream_const(
			bt_message_packet_end_borrow_packet_const(message));
	case BT_MESSAGE_TYPE_DISCARDED_EVENTS:
		return bt_message_discarded_events_borrow_stream_const(message);
	case BT_MESSAGE_TYPE_DISCARDED_PACKETS:
		return bt_message_discarded_packets_borrow_stream_const(message);
	default:
		return NULL;
	}
}

static const bt_stream_class *class_of(const bt_message *message)
{
	return bt_stream_borrow_class_const(message_stream(message));
}

static const bt_clock_snapshot *snapshot_of(const bt_message *message)
{
	switch (bt_message_get_type(message)) {
	case BT_MESSAGE_TYPE_EVENT:
		return bt_message_event_borrow_stream_class_default_clock_class_const(message)
			       ? bt_message_event_borrow_default_clock_snapshot_const(message)
			       : NULL;
	case BT_MESSAGE_TYPE_PACKET_BEGINNING:
		return bt_stream_class_packets_have_beginning_default_clock_snapshot(
			       class_of(message))
			       ? bt_message_packet_beginning_borrow_default_clock_snapshot_const(
					 message)
			       : NULL;
	case BT_MESSAGE_TYPE_PACKET_END:
		return bt_stream_class_packets_have_end_default_clock_snapshot(class_of(message))
			       ? bt_message_packet_end_borrow_default_clock_snapshot_const(message)
			       : NULL;
	case BT_MESSAGE_TYPE_MESSAGE_ITERATOR_INACTIVITY:
		return bt_message_message_iterator_inactivity_borrow_clock_snapshot_const(message);
	default:
		return NULL;
	}
}

bool message_time(const bt_message *message, int64_t *unix_ns)
{
	const bt_clock_snapshot *snapshot = snapshot_of(message);

	if (snapshot)
		*unix_ns = snapshot_time(snapshot);
	return snapshot != NULL;
}

bool stream_has_events(const bt_stream *stream, const char *prefix)
{
	const bt_stream_class *class = bt_stream_borrow_class_const(stream);

	for (uint64_t i = 0; i < bt_stream_class_get_event_class_count(class); i++) {
		const char *name = bt_event_class_get_name(
			bt_stream_class_borrow_event_class_by_index_const(class, i));

		if (name && g_str_has_prefix(name, prefix))
			return true;
	}
	return false;
}
