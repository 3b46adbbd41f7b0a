/*
 * Each CTF trace gets a Babeltrace graph of its own, and the oldest is read first. A single graph
 * would keep a descriptor open for every stream, and would look at every stream for each event.
 */
#include "converters/readers/lttng/reader.h"

#include <signal.h>
#include <unistd.h>

#include "converters/readers/lttng/folders.h"
#include "converters/readers/lttng/input.h"
#include "converters/readers/lttng/named_event.h"

/* The folders that share a UUID: a session's rotated chunks, or its snapshots. */
struct group {
	bt_value *parameters; /* for the source component */
	bt_value *inputs;     /* the list of folders in `parameters` */
	const char *name;
	int64_t begin_ns;
};

struct reader {
	struct run *run;
	const bt_component_class_source *source;
	const bt_component_class_filter *muxer;
	GPtrArray *groups;
	GPtrArray *repaired; /* temporary folders */
	/* What this reading does with each message. It returns whether it wants more. */
	bool (*take)(struct reader *reader, const bt_message *message);
	struct lttng_input *input;
	int64_t first_ns;
	bool has_packed_stream;
	/* LTTng declares an enabled event when a program that has it registers. */
	bool declares_calls;
	bool declares_packed;
	struct consumer *consumer;
	struct error *error; /* the last, which is the result if nothing can be read */
	bool failed;
};

static void note_failure(struct reader *reader)
{
	run_lose(reader->run, "%s", reader->error->message);
	reader->failed = true;
}

/* Returns the trace's UUID, or the folder's path if it has none. */
static char *uuid_of(const struct reader *reader, const char *folder)
{
	bt_value *parameters = bt_value_map_create();
	const bt_value *result = NULL, *uuid = NULL;

	bt_value_map_insert_string_entry(parameters, "input", folder);
	bt_value_map_insert_string_entry(parameters, "type", "directory");
	bt_query_executor *query = bt_query_executor_create(
		bt_component_class_source_as_component_class_const(reader->source),
		"babeltrace.support-info", parameters);

	if (query && bt_query_executor_query(query, &result) == BT_QUERY_EXECUTOR_QUERY_STATUS_OK &&
	    bt_value_is_map(result))
		uuid = bt_value_map_borrow_entry_value_const(result, "group");
	char *text = g_strdup(uuid ? bt_value_string_get(uuid) : folder);

	bt_current_thread_clear_error(); /* the main reading reports it */
	bt_value_put_ref(result);
	bt_query_executor_put_ref(query);
	bt_value_put_ref(parameters);
	return text;
}

static void add_folder(struct reader *reader, struct group *group, const char *folder)
{
	bool is_cut;
	char *repaired = lttng_folder_repair(folder, &is_cut);

	if (is_cut)
		run_lose(reader->run,
			 "%s: a stream is cut short or damaged; the packets before that were read",
			 folder);
	if (repaired)
		g_ptr_array_add(reader->repaired, repaired);
	bt_value_array_append_string_element(group->inputs, repaired ?: folder);
}

static void free_group(void *data)
{
	struct group *group = data;

	bt_value_put_ref(group->parameters);
	g_free(group);
}

static int compare_groups(const void *left, const void *right)
{
	const struct group *a = *(struct group *const *)left, *b = *(struct group *const *)right;

	return (a->begin_ns > b->begin_ns) - (a->begin_ns < b->begin_ns);
}

static GPtrArray *find_groups(struct reader *reader, struct trace *trace,
			      const char *const *folders)
{
	g_autoptr(GHashTable) by_uuid =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	GPtrArray *groups = g_ptr_array_new_with_free_func(free_group);

	for (; *folders; folders++) {
		if (lttng_folder_check(*folders, reader->error) < 0) {
			note_failure(reader);
			continue;
		}
		g_autofree char *uuid = uuid_of(reader, *folders);
		struct group *group = g_hash_table_lookup(by_uuid, uuid);

		if (!group) {
			group = g_new(struct group, 1);
			*group = (struct group){ bt_value_map_create(), .name = *folders };
			bt_value_map_insert_empty_array_entry(group->parameters, "inputs",
							      &group->inputs);
			g_hash_table_insert(by_uuid, g_steal_pointer(&uuid), group);
			g_ptr_array_add(groups, group);
		}
		add_folder(reader, group, *folders);
		trace->bytes += lttng_folder_bytes(*folders);
	}
	return groups;
}

static bool take_first_time(struct reader *reader, const bt_message *message)
{
	return !message_time(message, &reader->first_ns);
}

/* Every stream begins before the first event. */
static bool take_ahead(struct reader *reader, const bt_message *message)
{
	bt_message_type type = bt_message_get_type(message);

	if (type == BT_MESSAGE_TYPE_STREAM_BEGINNING)
		reader->has_packed_stream |=
			stream_has_events(message_stream(message), PACKED_PROVIDER);
	lttng_input_preview(reader->input, message);
	return reader->has_packed_stream || type != BT_MESSAGE_TYPE_EVENT;
}

static bool take_in_full(struct reader *reader, const bt_message *message)
{
	if (bt_message_get_type(message) == BT_MESSAGE_TYPE_STREAM_BEGINNING) {
		reader->declares_calls |= stream_has_events(message_stream(message), CALL_PROVIDER);
		reader->declares_packed |=
			stream_has_events(message_stream(message), PACKED_PROVIDER);
	}
	lttng_input_take(reader->input, message);
	return !reader->consumer->stop;
}

static bt_graph_simple_sink_component_consume_func_status consume(bt_message_iterator *iterator,
								  void *data)
{
	struct reader *reader = data;
	bt_message_array_const messages;
	uint64_t count;
	bool wants_more = true;
	bt_message_iterator_next_status status =
		bt_message_iterator_next(iterator, &messages, &count);

	if (status != BT_MESSAGE_ITERATOR_NEXT_STATUS_OK)
		return (bt_graph_simple_sink_component_consume_func_status)status;
	for (uint64_t i = 0; i < count; i++) {
		wants_more = wants_more && reader->take(reader, messages[i]);
		bt_message_put_ref(messages[i]);
	}
	return wants_more ? BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_OK
			  : BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_END;
}

static bool run_graph(struct reader *reader, bt_graph *graph, const bt_value *parameters)
{
	const bt_component_source *source;
	const bt_component_filter *muxer;
	const bt_component_sink *sink;

	if (bt_graph_add_source_component(graph, reader->source, "source", parameters,
					  BT_LOGGING_LEVEL_NONE, &source) ||
	    bt_graph_add_filter_component(graph, reader->muxer, "muxer", NULL,
					  BT_LOGGING_LEVEL_NONE, &muxer) ||
	    bt_graph_add_simple_sink_component(graph, "ctrace", NULL, consume, NULL, reader, &sink))
		return false;
	for (uint64_t i = 0; i < bt_component_source_get_output_port_count(source); i++)
		if (bt_graph_connect_ports(
			    graph, bt_component_source_borrow_output_port_by_index_const(source, i),
			    bt_component_filter_borrow_input_port_by_index_const(muxer, i), NULL))
			return false;
	return !bt_graph_connect_ports(
		       graph, bt_component_filter_borrow_output_port_by_index_const(muxer, 0),
		       bt_component_sink_borrow_input_port_by_index_const(sink, 0), NULL) &&
	       bt_graph_run(graph) == BT_GRAPH_RUN_STATUS_OK;
}

static const char *first_cause(const bt_error *error)
{
	return error && bt_error_get_cause_count(error)
		       ? bt_error_cause_get_message(bt_error_borrow_cause_by_index(error, 0))
		       : "Babeltrace gave no reason";
}

/* Only the full reading reports a failure, since it meets those of the other readings again. */
static void read_group(struct reader *reader, const struct group *group)
{
	bt_graph *graph = bt_graph_create(LATEST_MIP);
	bool succeeded = graph && run_graph(reader, graph, group->parameters);
	const bt_error *error = bt_current_thread_take_error();
	const char *cause = first_cause(error);

	if (!succeeded && reader->take == take_in_full) {
		error_set(reader->error, 0, "cannot read all of %s: %.*s", group->name,
			  (int)strcspn(cause, "\n"), cause);
		note_failure(reader);
	}
	if (error)
		bt_error_release(error);
	bt_graph_put_ref(graph);
}

/*
 * Reads each group's first time, because Babeltrace's query for the range aborts on a damaged
 * trace.
 */
static void sort_groups(struct reader *reader, GPtrArray *groups, struct trace *trace)
{
	reader->take = take_first_time;
	for (guint i = 0; i < groups->len; i++) {
		struct group *group = groups->pdata[i];

		reader->first_ns = INT64_MAX;
		read_group(reader, group);
		group->begin_ns = reader->first_ns;
	}
	g_ptr_array_sort(groups, compare_groups);
	/*
	 * Fixes the origin now, since the first event that asks for a time may not be the oldest.
	 */
	if (((struct group *)groups->pdata[0])->begin_ns != INT64_MAX)
		trace_time(trace, ((struct group *)groups->pdata[0])->begin_ns);
}

static void read_ahead(void *context)
{
	struct reader ahead = *(struct reader *)context;

	ahead.take = take_ahead;
	for (guint i = 0; i < ahead.groups->len; i++) {
		ahead.has_packed_stream = false;
		read_group(&ahead, ahead.groups->pdata[i]);
	}
}

/*
 * Searches only Babeltrace's own plugins, so that no user's script is loaded. The result is cached.
 */
static const bt_plugin *find_plugin(const char *name, const bt_plugin **found)
{
	if (!*found && bt_plugin_find(name, BT_FALSE, BT_FALSE, BT_TRUE, BT_TRUE, BT_FALSE,
				      found) != BT_PLUGIN_FIND_STATUS_OK)
		bt_current_thread_clear_error();
	return *found;
}

static bool find_components(struct reader *reader)
{
	static const bt_plugin *ctf, *utils;

	bt_logging_set_global_level(BT_LOGGING_LEVEL_NONE);
	if (!find_plugin("ctf", &ctf) || !find_plugin("utils", &utils))
		return false;
	reader->source = bt_plugin_borrow_source_component_class_by_name_const(ctf, "fs");
	reader->muxer = bt_plugin_borrow_filter_component_class_by_name_const(utils, "muxer");
	return reader->source && reader->muxer;
}

static const char *advice_on_no_events(const struct reader *reader)
{
	if (reader->declares_calls)
		return "a probed program ran, but the session's filter matched none of its calls, "
		       "or it made none while the session was started. In C++, 'function' also has "
		       "the scope and the parameters, so try --filter 'function == \"*NAME*\"'";
	if (reader->declares_packed)
		return "a probed program ran, but the session's filter matched none of its events, "
		       "or it sent none while the session was started. No filter can see the calls "
		       "inside packed events";
	return "compile with -fplugin=ctrace.so, and before the run: lttng enable-event "
	       "--userspace 'ctrace:*'";
}

static int read_folders(struct run *run, struct trace *trace, const char *const *folders,
			struct consumer *consumer, struct error *error)
{
	g_autoptr(GPtrArray) repaired =
		g_ptr_array_new_with_free_func((GDestroyNotify)lttng_folder_discard);
	struct reader reader = { run, .repaired = repaired, .consumer = consumer, .error = error };
	bool has_recordings = *trace->mode;

	if (!find_components(&reader))
		return error_set(error, 0,
				 "cannot read '%s' without Babeltrace's plugins ctf and utils; "
				 "install babeltrace2",
				 trace->path);
	g_autoptr(GPtrArray) groups = find_groups(&reader, trace, folders);

	if (groups->len > 1)
		sort_groups(&reader, groups, trace);
	reader.groups = groups;
	reader.take = take_in_full;
	reader.input =
		lttng_input_new(run, trace, consumer, run->is_prepass ? NULL : read_ahead, &reader);
	for (guint i = 0; i < groups->len && !consumer->stop; i++)
		read_group(&reader, groups->pdata[i]);
	if (lttng_input_finish(reader.input) || has_recordings)
		return 0;
	if (!reader.failed)
		error_set(error, 0, "'%s' has no ctrace events; %s", trace->path,
			  advice_on_no_events(&reader));
	return LTTNG_NO_CALLS;
}

/* Only Babeltrace can check the events, and some damage in them makes it abort. */
static void explain_abort(int number)
{
	static const char message[] = "ctrace: Babeltrace gave up on an LTTng trace: one of its "
				      "stream files is damaged\n";

	(void)number;
	(void)!write(STDERR_FILENO, message, sizeof message - 1);
	_exit(2);
}

int lttng_read(struct run *run, struct trace *trace, const char *const *folders,
	       struct consumer *consumer, struct error *error)
{
	sighandler_t before = signal(SIGABRT, explain_abort);
	int result = read_folders(run, trace, folders, consumer, error);

	signal(SIGABRT, before);
	return result;
}
