#include "converters/babeltrace/sink.h"

#include <inttypes.h>

#include "converters/babeltrace/compact.h"
#include "converters/io/output.h"
#include "converters/names/short_names.h"
#include "converters/readers/lttng/input.h"
#include "converters/threads/idle.h"
#include "converters/writers/calls/call_status.h"
#include "converters/writers/formats/formats.h"

struct sink {
	struct format_job job;
	char *path;
	struct error error;

	bt_message_iterator *upstream;
	struct output *output;
	struct lttng_input *input; /* NULL once the result is written */
	struct compact *compact;
};

/* The value as it would be typed after an option, to g_free(). */
static char *text_of(const bt_value *value)
{
	if (bt_value_is_bool(value))
		return g_strdup(bt_value_bool_get(value) ? "yes" : "no");
	if (bt_value_is_signed_integer(value))
		return g_strdup_printf("%" PRId64, bt_value_integer_signed_get(value));
	return g_strdup(bt_value_is_string(value) ? bt_value_string_get(value) : "?");
}

static int take_format_option(struct sink *sink, const char *key, const bt_value *value)
{
	g_autoptr(GString) known = g_string_new("path=\"FILE\", raw=yes, command-line=yes");
	g_autofree char *text = text_of(value);
	struct error cause;

	for (int id = 0; id < FORMAT_OPTION_COUNT; id++) {
		const struct format_option *option = &format_options[id];

		if (!(sink->job.format->options & 1U << id))
			continue;
		if (strcmp(key, option->name) == 0)
			return option->parse(&sink->job.settings, text, &cause) < 0
				       ? error_set(&sink->error, 0, "%s: %s", key, cause.message)
				       : 0;
		g_string_append_printf(known, ", %s=%s", option->name, option->argument);
	}
	return error_set(&sink->error, 0,
			 "the parameter '%s' is unknown or has the wrong type; this sink takes %s",
			 key, known->str);
}

static bt_value_map_foreach_entry_const_func_status
take_parameter(const char *key, const bt_value *value, void *data)
{
	struct sink *sink = data;

	if (strcmp(key, "path") == 0 && bt_value_is_string(value))
		sink->path = text_of(value);
	else if (strcmp(key, "raw") == 0 && bt_value_is_bool(value))
		sink->job.run->raw = bt_value_bool_get(value);
	else if (strcmp(key, "command-line") == 0 && bt_value_is_bool(value))
		sink->job.run->shows_arguments = bt_value_bool_get(value);
	else if (strcmp(key, "full-names") == 0 && bt_value_is_bool(value))
		sink->job.run->shows_whole_names = bt_value_bool_get(value);
	else if (strcmp(key, "idle") == 0 && bt_value_is_bool(value))
		sink->job.run->shows_idle = bt_value_bool_get(value);
	else if (take_format_option(sink, key, value) < 0)
		return BT_VALUE_MAP_FOREACH_ENTRY_CONST_FUNC_STATUS_INTERRUPT;
	return BT_VALUE_MAP_FOREACH_ENTRY_CONST_FUNC_STATUS_OK;
}

static int finish(struct sink *sink)
{
	struct run *run = sink->job.run;
	bool has_files = compact_finish(sink->compact);

	if (has_files)
		run->traces[0]->mode = "files";
	if (!lttng_input_finish(g_steal_pointer(&sink->input)) && !has_files)
		return error_set(&sink->error, 0, "the input has no ctrace events");
	run_finish_trace(run);
	run_finish(run);
	idle_find_threads(run);
	if (sink->job.format->finish(&sink->job, &sink->error) < 0 ||
	    output_commit(g_steal_pointer(&sink->output), &sink->error) < 0)
		return -1;
	call_status_print_warnings(stderr, run);
	return 0;
}

static int open_sink(struct sink *sink, const bt_value *parameters)
{
	struct trace *trace = sink->job.run ? run_add_trace(sink->job.run, "the input") : NULL;

	if (!trace)
		return error_set(&sink->error, 0, "out of memory");
	if (bt_value_map_foreach_entry_const(parameters, take_parameter, sink) ||
	    !(sink->output = output_open(sink->path, &sink->error)) ||
	    format_prepare_output(sink->job.format, sink->output, &sink->error) < 0)
		return -1;
	sink->job.out = output_stream(sink->output);
	if (format_open(&sink->job, &sink->error) < 0)
		return -1;
	short_names_attach(sink->job.run, sink->job.consumer);
	sink->input = lttng_input_new(sink->job.run, trace, sink->job.consumer, NULL, NULL);
	sink->compact = compact_new(sink->job.run, trace, lttng_input_consumer(sink->input));
	return 0;
}

static void free_sink(struct sink *sink)
{
	if (sink->output)
		output_discard(sink->output);
	format_close(&sink->job);
	run_free(sink->job.run);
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
sink_initialize(bt_self_component_sink *self, const bt_value *parameters, const char *format)
{
	if (bt_self_component_sink_add_input_port(self, "in", NULL, NULL))
		return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_ERROR;
	struct sink *sink = g_new(struct sink, 1);

	*sink = (struct sink){ .job = format_job_new(format_named(format)) };
	sink->job.run = run_new();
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
		run_lose(sink->job.run, "reading stopped before the end of the input");
		if (finish(sink) < 0 && sink->job.run->calls)
			fprintf(stderr, "ctrace: %s\n", sink->error.message);
	}
	bt_message_iterator_put_ref(sink->upstream);
	free_sink(sink);
}
