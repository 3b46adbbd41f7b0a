#include "converters/babeltrace/named_events.h"

/* A field's name follows a letter for its type: text, unsigned or hexadecimal. */
#define FIRST_CALL_FIELDS "upid", "utid", "xframe", "tfunction", "tfile", "uline", "tgroups"
#define LAST_CALL_FIELDS                                                                           \
	"udepth", "xcall", "tsource_name", "tbare_name", "xsource_hash", "uis_static",             \
		"uis_member", "uprogram_ns"

static const char *const opening_fields[] = { FIRST_CALL_FIELDS, "tsymbol",        "uhighlight",
					      "tcall_file",      "ucall_line",     "tcaption",
					      "ufolded",         "xcaller",        LAST_CALL_FIELDS,
					      "tpath",           "xinline_scopes", NULL };
static const char *const closing_fields[] = { FIRST_CALL_FIELDS, "uinferred", LAST_CALL_FIELDS,
					      NULL };
static const char *const thread_fields[] = { "upid",     "utid",          "tthread_name",
					     "tprogram", "tcommand_line", "uparent_pid",
					     "ximage",   "xmodes",        "toptions",
					     NULL };
static const char *const measure_fields[] = { "upid", "utid", "uamount", "xcall", NULL };
static const char *const warning_fields[] = { "ttext", "ucalls_missing", NULL };

static const struct {
	const char *name;
	const char *const *fields;
} kinds[NAMED_KINDS] = {
	[NAMED_ENTRY] = { "ctrace:function_entry", opening_fields },
	[NAMED_RESUME] = { "ctrace:function_resume", opening_fields },
	[NAMED_EXIT] = { "ctrace:function_exit", closing_fields },
	[NAMED_SUSPEND] = { "ctrace:function_suspend", closing_fields },
	[NAMED_ALLOCATE] = { "ctrace:allocate", measure_fields },
	[NAMED_FREE] = { "ctrace:free", measure_fields },
	[NAMED_INSTRUCTIONS] = { "ctrace:instructions", measure_fields },
	[NAMED_THREAD] = { "ctrace:thread", thread_fields },
	[NAMED_WARNING] = { "ctrace:warning", warning_fields },
};

struct named_events {
	bt_self_message_iterator *iterator;
	bt_trace_class *trace_class;
	bt_stream_class *stream_class;
	bt_event_class *classes[NAMED_KINDS];
	GHashTable *streams; /* by host */
};

/* Fills a payload's fields in their order. */
struct filler {
	bt_field *payload;
	uint64_t next;
};

static bt_event_class *make_class(const struct named_events *events, enum named_kind kind)
{
	bt_event_class *class = bt_event_class_create(events->stream_class);
	bt_field_class *payload = bt_field_class_structure_create(events->trace_class);

	bt_event_class_set_name(class, kinds[kind].name);
	for (const char *const *field = kinds[kind].fields; *field; field++) {
		bt_field_class *member =
			**field == 't'
				? bt_field_class_string_create(events->trace_class)
				: bt_field_class_integer_unsigned_create(events->trace_class);

		if (**field == 'x')
			bt_field_class_integer_set_preferred_display_base(
				member, BT_FIELD_CLASS_INTEGER_PREFERRED_DISPLAY_BASE_HEXADECIMAL);
		bt_field_class_structure_append_member(payload, *field + 1, member);
		bt_field_class_put_ref(member);
	}
	bt_event_class_set_payload_field_class(class, payload);
	bt_field_class_put_ref(payload);
	return class;
}

static void put_stream(void *stream)
{
	bt_stream_put_ref(stream);
}

struct named_events *named_events_new(bt_self_message_iterator *iterator)
{
	bt_self_component *component = bt_self_message_iterator_borrow_component(iterator);
	struct named_events *events = g_new(struct named_events, 1);
	bt_clock_class *unix_time = bt_clock_class_create(component);

	events->iterator = iterator;
	events->trace_class = bt_trace_class_create(component);
	events->stream_class = bt_stream_class_create(events->trace_class);
	events->streams = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, put_stream);
	bt_clock_class_set_name(unix_time, "unix_time");
	bt_stream_class_set_default_clock_class(events->stream_class, unix_time);
	bt_clock_class_put_ref(unix_time);
	for (enum named_kind kind = 0; kind < NAMED_KINDS; kind++)
		events->classes[kind] = make_class(events, kind);
	return events;
}

void named_events_free(struct named_events *events)
{
	g_hash_table_unref(events->streams);
	for (enum named_kind kind = 0; kind < NAMED_KINDS; kind++)
		bt_event_class_put_ref(events->classes[kind]);
	bt_stream_class_put_ref(events->stream_class);
	bt_trace_class_put_ref(events->trace_class);
	g_free(events);
}

static bt_stream *stream_of(struct named_events *events, const char *host, GQueue *out)
{
	bt_stream *stream = g_hash_table_lookup(events->streams, host);

	if (stream)
		return stream;
	bt_trace *trace = bt_trace_create(events->trace_class);

	bt_trace_set_name(trace, *host ? host : "ctrace");
	if (*host)
		bt_trace_set_environment_entry_string(trace, "hostname", host);
	stream = bt_stream_create(events->stream_class, trace);
	bt_trace_put_ref(trace);
	g_hash_table_insert(events->streams, g_strdup(host), stream);
	g_queue_push_tail(out, bt_message_stream_beginning_create(events->iterator, stream));
	return stream;
}

static void number(struct filler *filler, uint64_t value)
{
	bt_field_integer_unsigned_set_value(
		bt_field_structure_borrow_member_field_by_index(filler->payload, filler->next++),
		value);
}

/* Python's bindings cannot return a string that is not UTF-8. */
static void text(struct filler *filler, const char *value)
{
	g_autofree char *mended =
		value && !g_utf8_validate(value, -1, NULL) ? g_utf8_make_valid(value, -1) : NULL;

	bt_field_string_set_value(
		bt_field_structure_borrow_member_field_by_index(filler->payload, filler->next++),
		mended  ? mended
		: value ? value
			: "");
}

static void fill_call(struct filler *to, const struct named_event *event)
{
	const struct function *function = event->site->function;

	number(to, 0); /* records hold no frame address */
	text(to, function->name);
	text(to, function->file);
	number(to, function->line);
	text(to, function->groups);
	if (kinds[event->kind].fields == opening_fields) {
		text(to, function->symbol);
		number(to, !!(function->flags & FUNCTION_HIGHLIGHT));
		text(to, event->site->file);
		number(to, event->site->line);
		text(to, event->text);
		number(to, event->flag);
		number(to, event->caller);
	} else {
		number(to, event->flag);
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
	if (kinds[event->kind].fields == opening_fields) {
		text(to, function->path);
		number(to, function->flags >> FUNCTION_INLINE_SCOPES_SHIFT);
	}
}

static void fill(struct filler *to, const struct named_event *event)
{
	if (!event->thread) {
		text(to, event->text);
		number(to, event->flag);
		return;
	}
	const struct process *process = event->thread->process;

	number(to, process->pid);
	number(to, event->thread->tid);
	if (kinds[event->kind].fields == measure_fields) {
		number(to, event->amount);
		number(to, event->serial);
		return;
	}
	if (event->kind != NAMED_THREAD) {
		fill_call(to, event);
		return;
	}
	text(to, event->thread->name);
	text(to, process->program);
	text(to, process->command_line);
	number(to, process->parent_pid);
	number(to, process->image);
	number(to, process->mode);
	text(to, process->options);
}

void named_events_add(struct named_events *events, const struct named_event *event, int64_t unix_ns,
		      GQueue *out)
{
	bt_stream *stream =
		stream_of(events, event->thread ? event->thread->process->host : "", out);
	bt_message *message = bt_message_event_create_with_default_clock_snapshot(
		events->iterator, events->classes[event->kind], stream, unix_ns);

	fill(
		&(struct filler){
			bt_event_borrow_payload_field(bt_message_event_borrow_event(message)), 0 },
		event);
	g_queue_push_tail(out, message);
}

void named_events_end(struct named_events *events, GQueue *out)
{
	GHashTableIter streams;

	g_hash_table_iter_init(&streams, events->streams);
	for (void *stream; g_hash_table_iter_next(&streams, NULL, &stream);)
		g_queue_push_tail(out, bt_message_stream_end_create(events->iterator, stream));
}
