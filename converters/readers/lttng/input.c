#include "converters/readers/lttng/input.h"

#include <inttypes.h>

#include "converters/readers/lttng/calls.h"
#include "converters/readers/lttng/instants.h"
#include "converters/readers/lttng/packed.h"
#include "converters/readers/lttng/switches.h"

/* One LTTng session on one host. With per-process buffers it is many CTF traces. */
struct seen_session {
	struct lttng_calls *calls;
	uint64_t received; /* call events, or chunks */
	uint64_t discarded;

	/* From `record`. */
	bool began;
	bool is_packed;
	bool ended;
	uint64_t offered;
	struct schedules *schedules; /* for calls that are not packed; or NULL */
	uint32_t reaped_pid;
	int wait_status;
};

struct lttng_input {
	struct run *run;
	struct trace *trace;
	struct instants *instants;
	struct packed *packed;
	struct lttng_switches *switches;
	void (*read_ahead)(void *context); /* NULL once it has been called */
	void *context;
	struct event_faults faults;
	GHashTable *sessions;          /* by host, name and time of creation */
	GHashTable *sessions_by_trace; /* holds references, so that no address is reused */
	uint64_t lost_packets;
	bool has_calls;
	bool has_packed;
	bool has_unsplit_calls;
	bool lacks_modules;
	bool has_whole_run; /* a session of `record` has ended */
};

struct lttng_input *lttng_input_new(struct run *run, struct trace *trace, struct consumer *consumer,
				    void (*read_ahead)(void *context), void *context)
{
	struct lttng_input *input = g_new0(struct lttng_input, 1);

	input->run = run;
	input->trace = trace;
	input->read_ahead = read_ahead;
	input->context = context;
	input->instants = instants_new(run, trace, consumer);
	input->packed = packed_new(run, trace, instants_consumer(input->instants));
	input->switches = lttng_switches_new(run, trace);
	input->sessions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	input->sessions_by_trace =
		g_hash_table_new_full(NULL, NULL, (GDestroyNotify)bt_trace_put_ref, NULL);
	return input;
}

struct consumer *lttng_input_consumer(struct lttng_input *input)
{
	return instants_consumer(input->instants);
}

void lttng_input_preview(struct lttng_input *input, const bt_message *message)
{
	if (bt_message_get_type(message) != BT_MESSAGE_TYPE_EVENT)
		return;
	const bt_event *event = bt_message_event_borrow_event_const(message);

	if (g_strcmp0(bt_event_class_get_name(bt_event_borrow_class_const(event)),
		      PACKED_PROVIDER "switches") != 0)
		return;
	const bt_field *fields = bt_event_borrow_payload_field_const(event);
	g_autoptr(GByteArray) bytes = g_byte_array_new();

	field_array(fields, "words", sizeof(uint64_t), bytes);
	lttng_switches_take(input->switches, field_number(fields, "sender"),
			    field_number(fields, "file_number"), field_number(fields, "is_last"),
			    bytes);
	lttng_switches_shift(input->switches, field_number(fields, "sender"),
			     packed_clock_shift(event));
}

static struct schedules *schedules_of_sender(struct lttng_input *input, const bt_field *fields)
{
	if (input->read_ahead)
		input->read_ahead(input->context);
	input->read_ahead = NULL;
	return lttng_switches_schedules(input->switches, field_number(fields, "sender"));
}

/* Sets the schedules for threads that begin from now on. A thread keeps those of its first call. */
static void use_schedules(struct lttng_input *input, struct schedules *schedules)
{
	input->trace->schedules = schedules;
	input->has_unsplit_calls |= !schedules;
}

static struct seen_session *session_of(struct lttng_input *input, const bt_stream *stream)
{
	const bt_trace *trace = bt_stream_borrow_trace_const(stream);
	struct seen_session *session = g_hash_table_lookup(input->sessions_by_trace, trace);

	if (session)
		return session;
	const char *host = environment_text(trace, "hostname");
	g_autofree char *key = g_strjoin("/", host, environment_text(trace, "trace_name"),
					 environment_text(trace, "trace_creation_datetime"), NULL);

	session = g_hash_table_lookup(input->sessions, key);
	if (!session) {
		session = g_new0(struct seen_session, 1);
		session->calls = lttng_calls_new(input->run, input->trace, host,
						 g_hash_table_size(input->sessions),
						 lttng_input_consumer(input), &input->faults);
		g_hash_table_insert(input->sessions, g_steal_pointer(&key), session);
	}
	bt_trace_get_ref(trace);
	g_hash_table_insert(input->sessions_by_trace, (void *)trace, session);
	return session;
}

static void take_call_event(struct lttng_input *input, const bt_event *event, const char *name,
			    int64_t unix_ns)
{
	struct seen_session *session = session_of(input, bt_event_borrow_stream_const(event));
	const bt_field *fields = bt_event_borrow_payload_field_const(event);
	enum named_kind kind = named_kind_of(name);

	if (kind == NAMED_THREAD) {
		lttng_calls_thread(session->calls, event, unix_ns);
	} else if (kind == NAMED_WARNING) {
		(field_number(fields, "calls_missing") ? run_lose : run_warn)(
			input->run, "%s", field_text(fields, "text"));
	} else if (kind != NAMED_KINDS) {
		input->has_calls = true;
		use_schedules(input, session->schedules);
		session->received += kind != NAMED_OPEN;
		lttng_calls_take(session->calls, kind, event, unix_ns);
	}
}

static void take_end(struct lttng_input *input, struct seen_session *session,
		     const bt_field *fields)
{
	struct run *run = input->run;
	struct trace *trace = input->trace;
	uint64_t losses = field_number(fields, "losses");

	session->ended = input->has_whole_run = true;
	session->offered = field_number(fields, "events_offered");
	session->reaped_pid = field_number(fields, "pid");
	session->wait_status = (int)field_number(fields, "wait_status");
	if (!session->is_packed) {
		trace->utime_ns += field_number(fields, "utime_ns");
		trace->stime_ns += field_number(fields, "stime_ns");
	}
	for (uint32_t loss = 1; loss; loss <<= 1)
		if (losses & loss)
			run_lose(run, "%s: %s", trace->path, session_loss_text(loss));
	input->lacks_modules |= !field_number(fields, "modules");
}

static void take_packed_event(struct lttng_input *input, const bt_event *event, const char *name,
			      int64_t unix_ns)
{
	struct seen_session *session = session_of(input, bt_event_borrow_stream_const(event));
	const bt_field *fields = bt_event_borrow_payload_field_const(event);

	packed_follow_clock(input->packed, event);
	if (strcmp(name, "records") == 0) {
		struct chunk *chunk = packed_records(input->packed, fields);

		input->has_packed = true;
		session->received += chunk != NULL;
		if (chunk) {
			use_schedules(input, field_number(fields, "has_switches")
						     ? schedules_of_sender(input, fields)
						     : NULL);
			packed_decode(input->packed, chunk);
		}
	} else if (strcmp(name, "switches") == 0) {
		/* The forwarder's trace is the oldest, so this event is read before any call. */
		if (session->began && !session->is_packed)
			session->schedules = schedules_of_sender(input, fields);
	} else if (strcmp(name, "status") == 0) {
		packed_status(input->packed, fields);
	} else if (strcmp(name, "progress") == 0) {
		packed_progress(input->packed, fields, unix_ns);
	} else if (strcmp(name, "begin") == 0) {
		session->began = true;
		packed_begin(input->packed);
		session->is_packed = field_number(fields, "is_packed");
		*(session->is_packed ? &input->has_packed : &input->has_calls) = true;
	} else if (strcmp(name, "end") == 0) {
		take_end(input, session, fields);
	}
}

static void take_event(struct lttng_input *input, const bt_message *message)
{
	const bt_event *event = bt_message_event_borrow_event_const(message);
	const char *name = bt_event_class_get_name(bt_event_borrow_class_const(event));
	int64_t unix_ns;

	if (!name || !message_time(message, &unix_ns))
		return;
	if (g_str_has_prefix(name, CALL_PROVIDER))
		take_call_event(input, event, name, unix_ns);
	else if (g_str_has_prefix(name, PACKED_PROVIDER))
		take_packed_event(input, event, name + strlen(PACKED_PROVIDER), unix_ns);
	else
		instants_add(input->instants, event, unix_ns);
}

/* Returns the session if the loss may be of calls. `end` is NULL if its time is unknown. */
static struct seen_session *take_loss(struct lttng_input *input, const bt_stream *stream,
				      const bt_clock_snapshot *end)
{
	if (!stream_has_events(stream, CALL_PROVIDER) &&
	    !stream_has_events(stream, PACKED_PROVIDER)) {
		run_warn(input->run, "%s: LTTng lost events of other providers",
			 input->trace->path);
		return NULL;
	}
	struct seen_session *session = session_of(input, stream);

	lttng_calls_lose(session->calls, end ? snapshot_time(end) : INT64_MAX);
	return session;
}

static void take_discarded_events(struct lttng_input *input, const bt_message *message)
{
	const bt_stream *stream = message_stream(message);
	bool timed = bt_stream_class_discarded_events_have_default_clock_snapshots(
		bt_stream_borrow_class_const(stream));
	struct seen_session *session = take_loss(
		input, stream,
		timed ? bt_message_discarded_events_borrow_end_default_clock_snapshot_const(message)
		      : NULL);
	uint64_t count;

	/* For a stream's first packet there is no count, only a running total from before it. */
	if (session && bt_message_discarded_events_get_count(message, &count))
		session->discarded += count;
	else if (session)
		run_lose(input->run, "%s: LTTng may have discarded events near the start",
			 input->trace->path);
}

static void take_discarded_packets(struct lttng_input *input, const bt_message *message)
{
	const bt_stream *stream = message_stream(message);
	bool timed = bt_stream_class_discarded_packets_have_default_clock_snapshots(
		bt_stream_borrow_class_const(stream));
	uint64_t count;

	if (take_loss(input, stream,
		      timed ? bt_message_discarded_packets_borrow_end_default_clock_snapshot_const(
				      message)
			    : NULL))
		input->lost_packets +=
			bt_message_discarded_packets_get_count(message, &count) ? count : 1;
}

void lttng_input_take(struct lttng_input *input, const bt_message *message)
{
	switch (bt_message_get_type(message)) {
	case BT_MESSAGE_TYPE_EVENT:
		take_event(input, message);
		break;
	case BT_MESSAGE_TYPE_DISCARDED_EVENTS:
		take_discarded_events(input, message);
		break;
	case BT_MESSAGE_TYPE_DISCARDED_PACKETS:
		take_discarded_packets(input, message);
		break;
	case BT_MESSAGE_TYPE_STREAM_END:
		/* A trace keeps all its streams and classes alive. */
		g_hash_table_remove(input->sessions_by_trace,
				    bt_stream_borrow_trace_const(message_stream(message)));
		break;
	default:
		break;
	}
}

static void finish_session(void *key, void *value, void *context)
{
	struct seen_session *session = value;
	struct lttng_input *input = context;
	struct run *run = input->run;
	struct trace *trace = input->trace;
	/*
	 * Events cannot be counted if a live viewer missed the beginning, or if filter.ctrace.calls
	 * has replaced the chunks.
	 */
	bool can_tell = session->began && !(session->is_packed && input->has_calls);
	uint64_t missing =
		can_tell ? session->offered - MIN(session->received, session->offered) : 0;

	(void)key;
	if (!session->reaped_pid && input->has_calls)
		trace->has_cpu_times = false;
	lttng_calls_finish(session->calls, session->reaped_pid, session->wait_status);
	run->lost_events += MAX(missing, session->discarded);
	if (session->discarded)
		run_lose(run,
			 "%s: LTTng discarded %" PRIu64
			 " events; give the channel larger buffers or a --blocking-timeout",
			 trace->path, session->discarded);
	if (missing > session->discarded)
		run_lose(run,
			 "%s: %" PRIu64 " events never reached the trace, as when a process dies "
			 "in the middle of one, or the daemon answers it too late",
			 trace->path, missing - session->discarded);
	if (session->began && !session->ended)
		run_lose(run, "%s: the recording has no end: it is still going on, or LTTng failed",
			 trace->path);
}

static void report_faults(const struct lttng_input *input, bool began_late)
{
	const struct event_faults *faults = &input->faults;
	struct run *run = input->run;
	const char *path = input->trace->path;

	/* A loss may say why probed code was not recorded. */
	if (input->lacks_modules && run->complete)
		run_warn(run, "%s: the program had no probes; compile it with -fplugin=ctrace.so",
			 path);
	if (input->lost_packets)
		run_lose(run, "%s: LTTng lost %" PRIu64 " packets of events", path,
			 input->lost_packets);
	if (faults->has_gaps && run->complete)
		run_lose(
			run,
			"%s: calls are missing: overwritten, or made while the session was stopped",
			path);
	if (input->has_unsplit_calls && input->trace->measures & 1U << MEASURE_RUNNING)
		run_warn(run,
			 "%s: some processes have no context switches; their time is counted as "
			 "neither running, blocked nor preempted",
			 path);
	if (faults->has_filter && input->has_calls)
		run_add_recording_filter(run, "the LTTng session's rules");
	else if (faults->lacks_outer_calls)
		run_warn(run,
			 "%s: outer calls may be missing: a filter left them out, or the snapshot "
			 "or chunk is too short to restate them",
			 path);
	if (faults->lacks_counts)
		run_lose(run,
			 "%s: counted calls are missing: their events were lost, or trimmed off",
			 path);
	if (faults->lacks_last_counts)
		(input->has_whole_run ? run_lose : run_warn)(
			run,
			"%s: the events end before some threads have sent their last counts, so "
			"tiny functions may lack up to 100 ms of their calls",
			path);
	if (faults->has_earlier_counts)
		run_warn(run,
			 "%s: the counts of tiny functions begin earlier than the other events; "
			 "give "
			 "the channel larger buffers",
			 path);
	if (faults->overflowed)
		run_lose(run, "%s: calls nest too deeply", path);
	if (faults->unseen_entries || began_late)
		run_warn(run,
			 "%s: some calls were under way where their events begin; they are timed "
			 "from there, and not counted",
			 path);
	if (faults->unseen_exits)
		run_warn(run,
			 "%s: %" PRIu64 " calls have no exit event; they are timed up to the last "
			 "event inside them",
			 path, faults->unseen_exits);
}

bool lttng_input_finish(struct lttng_input *input)
{
	struct trace *trace = input->trace;
	bool found = input->has_calls || input->has_packed;

	if (found && !*trace->mode) {
		trace->has_cpu_times = true; /* until a session proves to lack them */
		trace->mode = !input->has_packed ? "LTTng events"
			      : input->has_calls ? "LTTng events, some packed"
						 : "LTTng, packed";
	} else if (found) {
		trace->mode = "files and LTTng";
	}
	input->run->has_unlisted |= found;
	g_hash_table_foreach(input->sessions, finish_session, input);
	report_faults(input, packed_finish(input->packed));
	instants_finish(input->instants);
	trace->schedules = NULL;
	lttng_switches_free(input->switches);
	g_hash_table_unref(input->sessions_by_trace);
	g_hash_table_unref(input->sessions);
	g_free(input);
	return found;
}
