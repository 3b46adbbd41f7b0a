#include "converters/readers/lttng/calls.h"

#include "converters/readers/lttng/snapshot_start.h"

#define MAX_AMOUNT ((1ULL << 47) - 1) /* so that no damage makes a sum overflow */

struct seen_thread {
	struct thread *thread;
	struct lttng_thread *matcher;
	struct snapshot_start *start; /* NULL unless its first events are being held */
	uint64_t first_call;          /* 0 until the event `thread` has come */
};

struct seen_process {
	struct process *process;
	uint64_t image; /* 0 until the event `thread` has come */
	uint64_t last_ns;
	GHashTable *threads; /* by tid */
};

struct lttng_calls {
	struct run *run;
	struct trace *trace;
	const char *host;
	struct consumer *consumer;
	struct event_faults *faults;
	GHashTable *processes; /* by pid */
	uint64_t images;       /* a counter; each pass gives a process the same number */
	int64_t lossy_until_unix_ns;
};

static void finish_thread(void *data)
{
	struct seen_thread *seen = data;

	g_clear_pointer(&seen->start, snapshot_start_finish);
	lttng_thread_finish(seen->matcher, seen->thread->process->end_ns);
	g_free(seen);
}

static void finish_process(void *data)
{
	struct seen_process *seen = data;

	seen->process->end_ns = seen->last_ns;
	g_hash_table_unref(seen->threads);
	g_free(seen);
}

struct lttng_calls *lttng_calls_new(struct run *run, struct trace *trace, const char *host,
				    uint32_t number, struct consumer *consumer,
				    struct event_faults *faults)
{
	struct lttng_calls *calls = g_new(struct lttng_calls, 1);

	*calls = (struct lttng_calls){ .run = run,
				       .trace = trace,
				       .host = g_intern_string(host),
				       .consumer = consumer,
				       .faults = faults,
				       .images = (uint64_t)number << 32,
				       .processes = g_hash_table_new_full(NULL, NULL, NULL,
									  finish_process) };
	return calls;
}

static void *required(void *memory)
{
	if (!memory)
		g_error("out of memory");
	return memory;
}

static void set_text(struct run *run, const char **field, const char *text)
{
	if (*text && strcmp(*field, text) != 0)
		*field = required((char *)run_string(run, text));
}

static struct seen_process *process_of(struct lttng_calls *calls, const bt_event *event,
				       uint64_t now_ns)
{
	uint32_t pid = field_number(bt_event_borrow_payload_field_const(event), "pid");
	struct seen_process *seen = g_hash_table_lookup(calls->processes, GUINT_TO_POINTER(pid));

	if (!seen) {
		const bt_trace *trace =
			bt_stream_borrow_trace_const(bt_event_borrow_stream_const(event));
		struct process like = { .pid = pid,
					.image = ++calls->images,
					.trace = calls->trace,
					.host = calls->host,
					.program = environment_text(trace, "procname"),
					.begin_ns = now_ns };

		seen = g_new0(struct seen_process, 1);
		seen->process = required(run_process(calls->run, &like));
		seen->threads = g_hash_table_new_full(NULL, NULL, NULL, finish_thread);
		g_hash_table_insert(calls->processes, GUINT_TO_POINTER(pid), seen);
	}
	seen->last_ns = MAX(seen->last_ns, now_ns);
	return seen;
}

/*
 * LTTng writes an index for every stream but a snapshot's. Where `record` has removed them, each
 * thread's events begin with its first, and none is dropped. A stream's name is its file's path.
 */
static bool is_of_snapshot(const bt_event *event)
{
	const char *path = bt_stream_get_name(bt_event_borrow_stream_const(event));

	if (!path || !g_path_is_absolute(path))
		return false;

	g_autofree char *folder = g_path_get_dirname(path);
	g_autofree char *index = g_strdup_printf("%s/index/%s.idx", folder, strrchr(path, '/') + 1);

	return !g_file_test(index, G_FILE_TEST_EXISTS);
}

static struct seen_thread *thread_of(struct lttng_calls *calls, struct seen_process *process,
				     const bt_event *event)
{
	uint32_t tid = field_number(bt_event_borrow_payload_field_const(event), "tid");
	struct seen_thread *seen = g_hash_table_lookup(process->threads, GUINT_TO_POINTER(tid));

	if (seen)
		return seen;
	struct thread like = {
		.tid = tid,
		.process = process->process,
		.name = field_text(bt_event_borrow_common_context_field_const(event), "procname"),
	};

	seen = g_new0(struct seen_thread, 1);
	seen->thread = required(run_thread(calls->run, &like));
	seen->matcher = lttng_thread_new(calls->run, seen->thread, calls->consumer, calls->faults);
	if (is_of_snapshot(event))
		seen->start = snapshot_start_new(seen->matcher, calls->faults);
	g_hash_table_insert(process->threads, GUINT_TO_POINTER(tid), seen);
	return seen;
}

static const char *or_else(const char *text, const char *other)
{
	return *text ? text : other;
}

/* A count has a second set of these fields, for its caller. */
#define NAME(field) (is_caller ? "caller_" field : (field))

static struct function *function_of(struct run *run, const bt_field *fields, bool is_caller)
{
	const char *shown = field_text(fields, NAME("function"));
	const char *source_name = field_text(fields, NAME("source_name"));
	struct function like = {
		.flags = (field_number(fields, NAME("is_static")) ? FUNCTION_STATIC : 0) |
			 (field_number(fields, NAME("is_member")) ? FUNCTION_MEMBER : 0) |
			 (field_number(fields, NAME("is_library")) ? FUNCTION_LIBRARY : 0) |
			 (field_number(fields, NAME("is_region")) ? FUNCTION_REGION : 0) |
			 (field_number(fields, NAME("is_system")) ? FUNCTION_SYSTEM : 0) |
			 field_number(fields, NAME("inline_scopes"))
				 << FUNCTION_INLINE_SCOPES_SHIFT,
		.line = field_number(fields, NAME("line")),
		.source_hash = field_number(fields, NAME("source_hash")),
		.source_name = or_else(source_name, shown),
		.bare_name = field_text(fields, NAME("bare_name")),
		.alias = *source_name ? shown : "",
		.file = field_text(fields, NAME("file")),
		.path = or_else(field_text(fields, NAME("path")), NULL),
		.groups = field_text(fields, NAME("groups")),
	};

	return is_caller && !*shown ? NULL : required(run_function(run, &like));
}

static const struct site *site_of(struct run *run, const bt_field *fields)
{
	struct function *function = function_of(run, fields, false);

	/* A function may first be seen in an exit event, which has no symbol and no highlight. */
	if (!*function->symbol)
		set_text(run, &function->symbol, field_text(fields, "symbol"));
	if (field_number(fields, "highlight"))
		function->flags |= FUNCTION_HIGHLIGHT;
	return required(run_site(run, &(struct site){ .function = function,
						      .file = field_text(fields, "call_file"),
						      .line = field_number(fields, "call_line") }));
}

void lttng_calls_take(struct lttng_calls *calls, enum named_kind kind, const bt_event *event,
		      int64_t unix_ns)
{
	const bt_field *fields = bt_event_borrow_payload_field_const(event);
	const char *caption = field_text(fields, "caption");
	uint64_t sent_ns = trace_time(calls->trace, unix_ns);
	uint64_t late_ns = MIN(field_number(fields, "late_ns"), sent_ns);
	struct named_event named = {
		.kind = kind,
		.is_converted = kind == NAMED_PIECE && !field_number(fields, "frame"),
		.depth = field_number(fields, "depth"),
		.serial = field_number(fields, "call"),
		.caller = field_number(fields, "caller"),
		.time_ns = sent_ns - late_ns,
		.program_ns = field_number(fields, "program_ns"),
		.late_ns = late_ns,
		.work_ns = field_number(fields, "work_ns") & MAX_AMOUNT,
		.text = *caption ? caption : NULL,
	};
	struct seen_thread *thread = thread_of(calls, process_of(calls, event, sent_ns), event);
	int64_t lossy_until = calls->lossy_until_unix_ns;
	g_autoptr(GByteArray) bytes = NULL;

	if (named_layouts[kind].fields == FIELDS_AMOUNT) {
		named.block = (struct trace_block){ field_number(fields, "block"),
						    field_number(fields, "amount") & MAX_AMOUNT };
	} else if (kind == NAMED_EXTENSION) {
		bytes = g_byte_array_new();
		field_array(fields, "bytes", 1, bytes);
		named.extension = (struct extension){ .kind = field_number(fields, "kind"),
						      .size = MIN(bytes->len, UINT16_MAX),
						      .time_ns = named.time_ns,
						      .bytes = bytes->data };
	} else if (kind == NAMED_SAMPLE) {
		named.sample.interval_ns = field_number(fields, "interval_ns");
		named.sample.pieces = field_number(fields, "pieces");
	} else if (kind == NAMED_COUNTS_SENT) {
		named.counts_sent.total = field_number(fields, "total");
		named.counts_sent.by_thread = field_number(fields, "by_thread");
		named.counts_sent.is_final = field_number(fields, "is_final");
	} else {
		named.site = site_of(calls->run, fields);
	}
	if (kind == NAMED_COUNT) {
		named.count.caller = function_of(calls->run, fields, true);
		named.count.calls = field_number(fields, "calls") & MAX_AMOUNT;
		named.count.number = field_number(fields, "number");
		named.count.cost_ps = field_number(fields, "cost_ps") & UINT32_MAX;
	}
	if (kind == NAMED_COUNTED) {
		named.counted.count = field_number(fields, "calls") & MAX_AMOUNT;
		named.counted.self_ns = field_number(fields, "self_ns");
		named.counted.samples = field_number(fields, "samples");
	}
	if (kind == NAMED_ENTRY && field_number(fields, "folded"))
		named.flags = CALL_REENTRY;
	if (kind == NAMED_EXIT && field_number(fields, "inferred"))
		named.flags = CALL_INFERRED;
	uint64_t lossy_until_ns = lossy_until ? trace_time(calls->trace, lossy_until) : 0;

	if (!thread->start)
		lttng_thread_take(thread->matcher, named, lossy_until_ns);
	else if (!snapshot_start_hold(thread->start, named, lossy_until_ns))
		g_clear_pointer(&thread->start, snapshot_start_finish);
}

void lttng_calls_thread(struct lttng_calls *calls, const bt_event *event, int64_t unix_ns)
{
	const bt_field *fields = bt_event_borrow_payload_field_const(event);
	uint64_t now_ns = trace_time(calls->trace, unix_ns);
	uint64_t image = field_number(fields, "image");
	uint64_t first_call = field_number(fields, "first_call");
	struct seen_process *process = process_of(calls, event, now_ns);

	if (process->image && process->image != image) {
		process->process->fate = PROCESS_REPLACED;
		g_hash_table_remove(calls->processes, GUINT_TO_POINTER(process->process->pid));
		process = process_of(calls, event, now_ns);
	}
	struct seen_thread *thread = thread_of(calls, process, event);

	bool is_another = first_call && thread->first_call && thread->first_call != first_call;

	if (thread->start && first_call && (is_another || !snapshot_start_restate(thread->start)))
		g_clear_pointer(&thread->start, snapshot_start_finish);
	if (is_another) {
		lttng_thread_finish(thread->matcher, 0);
		thread->matcher = lttng_thread_new(calls->run, thread->thread, calls->consumer,
						   calls->faults);
	}
	if (!process->image)
		process->process->parent_pid = field_number(fields, "parent_pid");
	process->image = image;
	if (first_call)
		thread->first_call = first_call;
	set_text(calls->run, &process->process->program, field_text(fields, "program"));
	set_text(calls->run, &process->process->command_line, field_text(fields, "command_line"));
	set_text(calls->run, &thread->thread->name, field_text(fields, "thread_name"));
	run_set_mode(calls->run, process->process, field_number(fields, "modes") & ~MODE_SUMMARY,
		     field_text(fields, "options"));
	lttng_thread_unfiltered(thread->matcher);
}

void lttng_calls_lose(struct lttng_calls *calls, int64_t until_unix_ns)
{
	calls->lossy_until_unix_ns = MAX(calls->lossy_until_unix_ns, until_unix_ns);
}

void lttng_calls_finish(struct lttng_calls *calls, uint32_t reaped_pid, int wait_status)
{
	struct seen_process *seen =
		g_hash_table_lookup(calls->processes, GUINT_TO_POINTER(reaped_pid));

	if (reaped_pid && seen) {
		seen->process->fate = PROCESS_REAPED;
		seen->process->wait_status = wait_status;
	}
	g_hash_table_unref(calls->processes);
	g_free(calls);
}
