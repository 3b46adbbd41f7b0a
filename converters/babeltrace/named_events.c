#include "converters/babeltrace/named_events.h"

#include "common/events/events.h"

/* A field's name follows a letter for its type: text, unsigned, signed, hexadecimal or bytes. */
#define LEADING_FIELDS "upid", "utid", "xframe", "tfunction", "tfile", "uline", "tgroups"
#define TRAILING_FIELDS                                                                            \
	"udepth", "xcall", "tsource_name", "tbare_name", "xsource_hash", "uis_static",             \
		"uis_member", "uprogram_ns", "uis_library", "uis_region", "uis_system"
#define CORRECTION_FIELDS "ulate_ns", "uwork_ns"
#define OPENING_FIELDS                                                                             \
	LEADING_FIELDS, "tsymbol", "uhighlight", "tcall_file", "ucall_line", "tcaption",           \
		"ufolded", "xcaller", TRAILING_FIELDS, "tpath", "xinline_scopes",                  \
		CORRECTION_FIELDS

static const char *const opening_fields[] = { OPENING_FIELDS, NULL };
static const char *const counted_fields[] = { OPENING_FIELDS, "ucalls", "sself_ns", "usamples",
					      NULL };
static const char *const closing_fields[] = { LEADING_FIELDS, "uinferred", TRAILING_FIELDS,
					      CORRECTION_FIELDS, NULL };
static const char *const thread_fields[] = { "upid",     "utid",          "tthread_name",
					     "tprogram", "tcommand_line", "uparent_pid",
					     "ximage",   "xmodes",        "toptions",
					     NULL };
static const char *const amount_fields[] = { "upid", "utid", "uamount", "xcall", NULL };
static const char *const extension_fields[] = { "upid",   "utid",  "ukind", "ttext",
						"bbytes", "xcall", NULL };
static const char *const warning_fields[] = { "ttext", "ucalls_missing", NULL };

static const char *const *const field_lists[] = {
	[FIELDS_OPENING] = opening_fields, [FIELDS_CLOSING] = closing_fields,
	[FIELDS_AMOUNT] = amount_fields,   [FIELDS_EXTENSION] = extension_fields,
	[FIELDS_THREAD] = thread_fields,   [FIELDS_WARNING] = warning_fields,
	[FIELDS_COUNTED] = counted_fields,
};

struct named_events {
	bt_self_message_iterator *iterator;
	bt_trace_class *trace_class;
	bt_stream_class *stream_class;
	bt_event_class *classes[NAMED_KINDS];
	GHashTable *packets; /* by host: its stream has one, which states the range of times */
};

/* Fills a payload's fields in their order. */
struct filler {
	bt_field *payload;
	uint64_t next;
};

/* Each version of the message protocol has its own function for this, and aborts in the other. */
static bt_field_class *make_array_class(const struct named_events *events, bt_field_class *element)
{
#if LATEST_MIP >= 1
	if (bt_self_component_get_graph_mip_version(
		    bt_self_message_iterator_borrow_component(events->iterator)) >= 1)
		return bt_field_class_array_dynamic_without_length_field_location_create(
			events->trace_class, element);
#endif
	return bt_field_class_array_dynamic_create(events->trace_class, element, NULL);
}

static bt_field_class *make_field_class(const struct named_events *events, char type)
{
	bt_trace_class *trace_class = events->trace_class;

	if (type == 't')
		return bt_field_class_string_create(trace_class);
	if (type == 's')
		return bt_field_class_integer_signed_create(trace_class);
	bt_field_class *integer = bt_field_class_integer_unsigned_create(trace_class);

	if (type == 'x')
		bt_field_class_integer_set_preferred_display_base(
			integer, BT_FIELD_CLASS_INTEGER_PREFERRED_DISPLAY_BASE_HEXADECIMAL);
	if (type != 'b')
		return integer;
	bt_field_class_integer_set_field_value_range(integer, CHAR_BIT);
	bt_field_class *array = make_array_class(events, integer);

	bt_field_class_put_ref(integer);
	return array;
}

static bt_event_class *make_class(const struct named_events *events, enum named_kind kind)
{
	const struct named_layout *layout = &named_layouts[kind];
	bt_event_class *class = bt_event_class_create(events->stream_class);
	bt_field_class *payload = bt_field_class_structure_create(events->trace_class);

	bt_event_class_set_name(class, layout->name);
	for (const char *const *field = field_lists[layout->fields]; *field; field++) {
		bt_field_class *member = make_field_class(events, **field);

		bt_field_class_structure_append_member(payload, *field + 1, member);
		bt_field_class_put_ref(member);
	}
	bt_event_class_set_payload_field_class(class, payload);
	bt_field_class_put_ref(payload);
	return class;
}

struct named_events *named_events_new(bt_self_message_iterator *iterator)
{
	bt_self_component *component = bt_self_message_iterator_borrow_component(iterator);
	struct named_events *events = g_new(struct named_events, 1);
	bt_clock_class *unix_time = bt_clock_class_create(component);

	events->iterator = iterator;
	events->trace_class = bt_trace_class_create(component);
	events->stream_class = bt_stream_class_create(events->trace_class);
	events->packets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						(GDestroyNotify)bt_packet_put_ref);
	bt_clock_class_set_name(unix_time, "unix_time");
	bt_stream_class_set_default_clock_class(events->stream_class, unix_time);
	bt_stream_class_set_supports_packets(events->stream_class, BT_TRUE, BT_TRUE, BT_TRUE);
	bt_clock_class_put_ref(unix_time);
	for (enum named_kind kind = 0; kind < NAMED_KINDS; kind++)
		events->classes[kind] = named_layouts[kind].fields == FIELDS_PROVIDERS_OWN
						? NULL
						: make_class(events, kind);
	return events;
}

void named_events_free(struct named_events *events)
{
	g_hash_table_unref(events->packets);
	for (enum named_kind kind = 0; kind < NAMED_KINDS; kind++)
		bt_event_class_put_ref(events->classes[kind]);
	bt_stream_class_put_ref(events->stream_class);
	bt_trace_class_put_ref(events->trace_class);
	g_free(events);
}

static bt_packet *packet_of(struct named_events *events, const char *host, uint64_t unix_ns,
			    GQueue *out)
{
	bt_packet *packet = g_hash_table_lookup(events->packets, host);

	if (packet)
		return packet;
	bt_trace *trace = bt_trace_create(events->trace_class);

	bt_trace_set_name(trace, *host ? host : "ctrace");
	if (*host)
		bt_trace_set_environment_entry_string(trace, "hostname", host);

	bt_stream *stream = bt_stream_create(events->stream_class, trace);

	packet = bt_packet_create(stream);
	g_hash_table_insert(events->packets, g_strdup(host), packet);
	g_queue_push_tail(out, bt_message_stream_beginning_create(events->iterator, stream));
	g_queue_push_tail(out, bt_message_packet_beginning_create_with_default_clock_snapshot(
				       events->iterator, packet, unix_ns));
	bt_stream_put_ref(stream);
	bt_trace_put_ref(trace);
	return packet;
}

static bt_field *next_field(struct filler *filler)
{
	return bt_field_structure_borrow_member_field_by_index(filler->payload, filler->next++);
}

static void number(struct filler *filler, uint64_t value)
{
	bt_field_integer_unsigned_set_value(next_field(filler), value);
}

/* Python's bindings cannot return a string that is not UTF-8. */
static void text(struct filler *filler, const char *value)
{
	g_autofree char *repaired =
		value && !g_utf8_validate(value, -1, NULL) ? g_utf8_make_valid(value, -1) : NULL;

	bt_field_string_set_value(next_field(filler), repaired ?: value ?: "");
}

static void bytes(struct filler *filler, const uint8_t *values, size_t count)
{
	bt_field *array = next_field(filler);

	if (bt_field_array_dynamic_set_length(array, count))
		g_error("out of memory");
	for (size_t i = 0; i < count; i++)
		bt_field_integer_unsigned_set_value(
			bt_field_array_borrow_element_field_by_index(array, i), values[i]);
}

static void fill_call(struct filler *to, const struct named_event *event)
{
	const struct function *function = event->site->function;
	bool opens = named_layouts[event->kind].fields != FIELDS_CLOSING;

	number(to, 0); /* records hold no frame address */
	text(to, function->name);
	text(to, function->file);
	number(to, function->line);
	text(to, function->groups);
	if (opens) {
		text(to, function->symbol);
		number(to, !!(function->flags & FUNCTION_HIGHLIGHT));
		text(to, event->site->file);
		number(to, event->site->line);
		text(to, event->text);
		number(to, !!(event->flags & CALL_REENTRY));
		number(to, event->caller);
	} else {
		number(to, !!(event->flags & CALL_INFERRED));
	}
	number(to, event->depth);
	number(to, event->serial);
	text(to, *function->alias ? function->source_name : "");
	text(to,
	     strcmp(function->bare_name, function->source_name) != 0 ? function->bare_name : "");
	number(to, function->source_hash);
	number(to, !!(function->flags & FUNCTION_STATIC));
	number(to, !!(function->flags & FUNCTION_MEMBER));
	number(to, event->program_ns);
	number(to, !!(function->flags & FUNCTION_LIBRARY));
	number(to, !!(function->flags & FUNCTION_REGION));
	number(to, !!(function->flags & FUNCTION_SYSTEM));
	if (opens) {
		text(to, function->path);
		number(to, function->flags >> FUNCTION_INLINE_SCOPES_SHIFT);
	}
	/* The event has its true time, and program_ns is without the work. */
	number(to, 0);
	number(to, 0);
}

static void fill_thread(struct filler *to, const struct thread *thread)
{
	const struct process *process = thread->process;

	text(to, thread->name);
	text(to, process->program);
	text(to, process->command_line);
	number(to, process->parent_pid);
	number(to, process->image);
	number(to, process->mode);
	text(to, process->options);
}

static void fill_extension(struct filler *to, const struct extension *extension)
{
	char phrase[CAPTION_TEXT_BYTES];
	bool is_known =
		extension_describe(extension->kind, extension->bytes, extension->size, phrase);

	number(to, extension->kind);
	text(to, is_known ? phrase : "");
	bytes(to, extension->bytes, extension->size);
}

static void fill(struct filler *to, const struct thread *thread, const struct named_event *event)
{
	if (!thread) {
		text(to, event->text);
		number(to, event->calls_missing);
		return;
	}
	number(to, thread->process->pid);
	number(to, thread->tid);
	switch (named_layouts[event->kind].fields) {
	case FIELDS_AMOUNT:
		number(to, event->block.bytes);
		number(to, event->serial);
		break;
	case FIELDS_EXTENSION:
		fill_extension(to, &event->extension);
		number(to, event->serial);
		break;
	case FIELDS_COUNTED:
		fill_call(to, event);
		number(to, event->counted.count);
		bt_field_integer_signed_set_value(next_field(to), event->counted.self_ns);
		number(to, event->counted.samples);
		break;
	case FIELDS_THREAD:
		fill_thread(to, thread);
		break;
	default:
		fill_call(to, event);
	}
}

void named_events_add(struct named_events *events, const struct thread *thread,
		      const struct named_event *event, GQueue *out)
{
	bt_packet *packet =
		packet_of(events, thread ? thread->process->host : "", event->time_ns, out);
	bt_message *message = bt_message_event_create_with_packet_and_default_clock_snapshot(
		events->iterator, events->classes[event->kind], packet, event->time_ns);
	struct filler to = { bt_event_borrow_payload_field(bt_message_event_borrow_event(message)),
			     0 };

	fill(&to, thread, event);
	g_queue_push_tail(out, message);
}

void named_events_end(struct named_events *events, uint64_t unix_ns, GQueue *out)
{
	GHashTableIter packets;

	g_hash_table_iter_init(&packets, events->packets);
	for (void *packet; g_hash_table_iter_next(&packets, NULL, &packet);) {
		g_queue_push_tail(out, bt_message_packet_end_create_with_default_clock_snapshot(
					       events->iterator, packet, unix_ns));
		g_queue_push_tail(out, bt_message_stream_end_create(
					       events->iterator, bt_packet_borrow_stream(packet)));
	}
}
