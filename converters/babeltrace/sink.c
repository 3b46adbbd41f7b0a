#include "converters/babeltrace/sink.h"

#include "common/base/quantity.h"
#include "converters/babeltrace/compact.h"
#include "converters/io/output.h"
#include "converters/readers/lttng/input.h"
#include "converters/writers/calls/call_status.h"
#include "converters/writers/calls/call_writer.h"
#include "converters/writers/flame/flame.h"
#include "converters/writers/report/report.h"

enum {
	DEFAULT_MAX_CALLS = 500000
};

struct sink {
	enum sink_kind kind;
	char *path;
	struct report_options report;
	uint64_t max_calls;
	struct error error;

	bt_message_iterator *upstream;
	struct run *run;
	struct output *output;
	struct lttng_input *input; /* NULL once the result is written */
	struct compact *compact;

	/* One of these, by its kind. */
	struct profile *profile;
	struct call_writer *timeline;
	struct path_tree *tree;
};

static bt_value_map_foreach_entry_const_func_status
take_parameter(const char *key, const bt_value *value, void *data)
{
	static const char *const known[] = {
		[SINK_REPORT] = "path=\"FILE\", raw=yes, brief=yes, format=text|csv|json",
		[SINK_TIMELINE] = "path=\"FILE\", raw=yes, command-line=yes, max-calls=N",
		[SINK_FLAME] = "path=\"FILE\", raw=yes, command-line=yes"
	};
	static const char *const formats[] = { "text", "csv", "json", NULL };
	struct sink *sink = data;
	const char *text = bt_value_is_string(value) ? bt_value_string_get(value) : NULL;
	int result = 0;

	if (strcmp(key, "path") == 0 && text)
		sink->path = g_strdup(text);
	else if (strcmp(key, "raw") == 0 && bt_value_is_bool(value))
		sink->run->raw = bt_value_bool_get(value);
	else if (sink->kind != SINK_REPORT && strcmp(key, "command-line") == 0 &&
		 bt_value_is_bool(value))
		sink->run->shows_arguments = bt_value_bool_get(value);
	else if (sink->kind == SINK_REPORT && strcmp(key, "brief") == 0 && bt_value_is_bool(value))
		sink->report.brief = bt_value_bool_get(value);
	else if (sink->kind == SINK_REPORT && strcmp(key, "format") == 0 && text)
		sink->report.format = result = parse_choice(text, formats, &sink->error);
	else if (sink->kind == SINK_TIMELINE && strcmp(key, "max-calls") == 0 &&
		 bt_value_is_signed_integer(value) &&
		 (uint64_t)bt_value_integer_signed_get(value) <= UINT32_MAX)
		sink->max_calls = bt_value_integer_signed_get(value);
	else
		result = error_set(
			&sink->error, 0,
			"the parameter '%s' is unknown or has a wrong value; there are %s", key,
			known[sink->kind]);
	return result < 0 ? BT_VALUE_MAP_FOREACH_ENTRY_CONST_FUNC_STATUS_INTERRUPT
			  : BT_VALUE_MAP_FOREACH_ENTRY_CONST_FUNC_STATUS_OK;
}

static struct consumer *open_writer(struct sink *sink)
{
	struct path_column columns[] = { PATH_COLUMN(MEASURE_CALLS), PATH_COLUMN(MEASURE_TIME) };

	switch (sink->kind) {
	case SINK_REPORT:
		sink->profile = profile_new(BY_FUNCTION);
		return &sink->profile->consumer;
	case SINK_FLAME:
		sink->tree = path_tree_new(columns, G_N_ELEMENTS(columns), FLAME_MAX_DEPTH);
		return &sink->tree->consumer;
	default:
		sink->timeline = timeline_new(output_stream(sink->output), sink->max_calls);
		return sink->timeline ? &sink->timeline->consumer : NULL;
	}
}

static int write_result(struct sink *sink)
{
	FILE *out = output_stream(sink->output);

	if (sink->profile) {
		profile_finish(sink->profile, sink->run);
		return report_write(out, sink->profile, sink->run, &sink->report, &sink->error);
	}
	if (sink->timeline) {
		int cause = sink->timeline->finish(sink->timeline, sink->run);

		return cause && !ferror(out)
			       ? error_set(&sink->error, cause, "cannot hold the calls")
			       : 0;
	}
	path_tree_finish(sink->tree, sink->run);
	struct flame *flame =
		flame_new(sink->tree, sink->run,
			  &(struct flame_options){ .calls_column = 0, .weight_column = 1 });

	flame_write_svg(out, flame);
	flame_free(flame);
	return 0;
}

static int finish(struct sink *sink)
{
	struct run *run = sink->run;
	bool has_files = compact_finish(sink->compact);

	if (has_files)
		run->traces[0]->mode = "files";
	if (!lttng_input_finish(g_steal_pointer(&sink->input)) && !has_files)
		return error_set(&sink->error, 0, "the input has no ctrace events");
	run_finish_trace(run);
	run_finish(run);
	if (write_result(sink) < 0 ||
	    output_commit(g_steal_pointer(&sink->output), &sink->error) < 0)
		return -1;
	call_status_print_warnings(stderr, run);
	return 0;
}

static int open_sink(struct sink *sink, const bt_value *parameters)
{
	struct trace *trace = sink->run ? run_add_trace(sink->run, "the input") : NULL;

	if (!trace)
		return error_set(&sink->error, 0, "out of memory");
	if (bt_value_map_foreach_entry_const(parameters, take_parameter, sink) ||
	    !(sink->output = output_open(sink->path, &sink->error)))
		return -1;
	struct consumer *consumer = open_writer(sink);

	if (!consumer)
		return error_set(&sink->error, 0, "out of memory");
	sink->input = lttng_input_new(sink->run, trace, consumer);
	sink->compact = compact_new(sink->run, trace, lttng_input_consumer(sink->input));
	return 0;
}

static void free_sink(struct sink *sink)
{
	if (sink->output)
		output_discard(sink->output);
	if (sink->profile)
		profile_free(sink->profile);
	if (sink->timeline)
		sink->timeline->free(sink->timeline);
	if (sink->tree)
		path_tree_free(sink->tree);
	run_free(sink->run);
	g_free(sink->path);
	g_free(sink);
}

static struct sink *sink_of(bt_self_component_sink *self)
{
	return bt_self_component_get_data(bt_self_component_sink_as_self_component(self));
}

static void raise_error(bt_self_component_sink *self, const struct sink *sink)
{
	BT_CURRENT_THREAD_ERROR_APPEND_CAUSE_FROM_COMPONENT(
		bt_self_component_sink_as_self_component(self), "%s", sink->error.message);
}

bt_component_class_initialize_method_status
sink_initialize(bt_self_component_sink *self, const bt_value *parameters, enum sink_kind kind)
{
	if (bt_self_component_sink_add_input_port(self, "in", NULL, NULL))
		return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_ERROR;
	struct sink *sink = g_new(struct sink, 1);

	*sink = (struct sink){ .kind = kind, .max_calls = DEFAULT_MAX_CALLS, .run = run_new() };
	if (open_sink(sink, parameters) < 0) {
		raise_error(self, sink);
		free_sink(sink);
		return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_ERROR;
	}
	bt_self_component_set_data(bt_self_component_sink_as_self_component(self), sink);
	return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_OK;
}

bt_component_class_sink_graph_is_configured_method_status sink_connect(bt_self_component_sink *self)
{
	return (bt_component_class_sink_graph_is_configured_method_status)
		bt_message_iterator_create_from_sink_component(
			self, bt_self_component_sink_borrow_input_port_by_index(self, 0),
			&sink_of(self)->upstream);
}

bt_component_class_sink_consume_method_status sink_consume(bt_self_component_sink *self)
{
	struct sink *sink = sink_of(self);
	bt_message_array_const messages;
	uint64_t count = 0;
	bt_message_iterator_next_status status =
		bt_message_iterator_next(sink->upstream, &messages, &count);

	for (uint64_t i = 0; status == BT_MESSAGE_ITERATOR_NEXT_STATUS_OK && i < count; i++) {
		if (!compact_take(sink->compact, messages[i]))
			lttng_input_take(sink->input, messages[i]);
		bt_message_put_ref(messages[i]);
	}
	if (status == BT_MESSAGE_ITERATOR_NEXT_STATUS_END && finish(sink) < 0) {
		raise_error(self, sink);
		return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_ERROR;
	}
	return (bt_component_class_sink_consume_method_status)status;
}

void sink_finalize(bt_self_component_sink *self)
{
	struct sink *sink = sink_of(self);

	/* Ctrl-C is the usual end of a live graph. */
	if (sink->input) {
		run_lose(sink->run, "reading stopped before the end of the input");
		if (finish(sink) < 0 && sink->run->calls)
			fprintf(stderr, "ctrace: %s\n", sink->error.message);
	}
	bt_message_iterator_put_ref(sink->upstream);
	free_sink(sink);
}
