/* The Babeltrace 2 plugin `ctrace`: the filter `calls`, and the sinks. See docs/exports.md. */
#include <glib.h>
#include <stdbool.h>

#include "converters/babeltrace/sink.h"
#include "converters/babeltrace/unpacker.h"

struct calls_iterator {
	bt_message_iterator *upstream;
	bool has_ended;
	struct unpacker *unpacker;
};

static bt_component_class_initialize_method_status
initialize_filter(bt_self_component_filter *self,
		  bt_self_component_filter_configuration *configuration, const bt_value *parameters,
		  void *data)
{
	bt_self_component *component = bt_self_component_filter_as_self_component(self);
	bt_self_component_port_input *in;

	(void)configuration, (void)data;
	if (!bt_value_map_is_empty(parameters)) {
		BT_CURRENT_THREAD_ERROR_APPEND_CAUSE_FROM_COMPONENT(
			component, "filter.ctrace.calls takes no parameters");
		return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_ERROR;
	}
	if (bt_self_component_filter_add_input_port(self, "in", NULL, &in) ||
	    bt_self_component_filter_add_output_port(self, "out", NULL, NULL))
		return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_ERROR;
	bt_self_component_set_data(component, in);
	return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_OK;
}

static bt_message_iterator_class_initialize_method_status
initialize_iterator(bt_self_message_iterator *self,
		    bt_self_message_iterator_configuration *configuration,
		    bt_self_component_port_output *port)
{
	bt_self_component_port_input *in =
		bt_self_component_get_data(bt_self_message_iterator_borrow_component(self));
	struct calls_iterator iterator = { 0 };

	(void)port;
	if (bt_message_iterator_create_from_message_iterator(self, in, &iterator.upstream))
		return BT_MESSAGE_ITERATOR_CLASS_INITIALIZE_METHOD_STATUS_ERROR;
	bt_self_message_iterator_configuration_set_can_seek_forward(
		configuration, bt_message_iterator_can_seek_forward(iterator.upstream));
	iterator.unpacker = unpacker_new(self);
	bt_self_message_iterator_set_data(self, g_memdup2(&iterator, sizeof iterator));
	return BT_MESSAGE_ITERATOR_CLASS_INITIALIZE_METHOD_STATUS_OK;
}

static void finalize_iterator(bt_self_message_iterator *self)
{
	struct calls_iterator *iterator = bt_self_message_iterator_get_data(self);

	unpacker_free(iterator->unpacker);
	bt_message_iterator_put_ref(iterator->upstream);
	g_free(iterator);
}

static bt_message_iterator_next_status pull(struct calls_iterator *iterator)
{
	bt_message_array_const messages;
	uint64_t count;
	bt_message_iterator_next_status status =
		bt_message_iterator_next(iterator->upstream, &messages, &count);

	for (uint64_t i = 0; status == BT_MESSAGE_ITERATOR_NEXT_STATUS_OK && i < count; i++)
		unpacker_put(iterator->unpacker, messages[i]);
	if (status != BT_MESSAGE_ITERATOR_NEXT_STATUS_END)
		return status;
	unpacker_end(iterator->unpacker);
	iterator->has_ended = true;
	return BT_MESSAGE_ITERATOR_NEXT_STATUS_OK;
}

static bt_message_iterator_class_next_method_status next_messages(bt_self_message_iterator *self,
								  bt_message_array_const messages,
								  uint64_t capacity,
								  uint64_t *count)
{
	struct calls_iterator *iterator = bt_self_message_iterator_get_data(self);
	bt_message_iterator_next_status status = BT_MESSAGE_ITERATOR_NEXT_STATUS_OK;

	for (*count = 0; status == BT_MESSAGE_ITERATOR_NEXT_STATUS_OK;) {
		while (*count < capacity && (messages[*count] = unpacker_get(iterator->unpacker)))
			++*count;
		if (*count)
			break;
		status = iterator->has_ended ? BT_MESSAGE_ITERATOR_NEXT_STATUS_END : pull(iterator);
	}
	return (bt_message_iterator_class_next_method_status)status;
}

/* A trimmer needs these two. Babeltrace seeks to any later time by reading forward. */
static bt_message_iterator_class_can_seek_beginning_method_status
can_rewind(bt_self_message_iterator *self, bt_bool *can)
{
	struct calls_iterator *iterator = bt_self_message_iterator_get_data(self);

	return (bt_message_iterator_class_can_seek_beginning_method_status)
		bt_message_iterator_can_seek_beginning(iterator->upstream, can);
}

static bt_message_iterator_class_seek_beginning_method_status
rewind_iterator(bt_self_message_iterator *self)
{
	struct calls_iterator *iterator = bt_self_message_iterator_get_data(self);

	unpacker_free(iterator->unpacker);
	iterator->unpacker = unpacker_new(self);
	iterator->has_ended = false;
	return (bt_message_iterator_class_seek_beginning_method_status)
		bt_message_iterator_seek_beginning(iterator->upstream);
}

static bt_component_class_get_supported_mip_versions_method_status
list_versions(bt_integer_range_set_unsigned *versions)
{
	return (bt_component_class_get_supported_mip_versions_method_status)
		bt_integer_range_set_unsigned_add_range(versions, 0, LATEST_MIP);
}

static bt_component_class_get_supported_mip_versions_method_status
list_filter_versions(bt_self_component_class_filter *class, const bt_value *parameters, void *data,
		     bt_logging_level level, bt_integer_range_set_unsigned *versions)
{
	(void)class, (void)parameters, (void)data, (void)level;
	return list_versions(versions);
}

static bt_component_class_get_supported_mip_versions_method_status
list_sink_versions(bt_self_component_class_sink *class, const bt_value *parameters, void *data,
		   bt_logging_level level, bt_integer_range_set_unsigned *versions)
{
	(void)class, (void)parameters, (void)data, (void)level;
	return list_versions(versions);
}

/* clang-format off */
BT_PLUGIN_MODULE();
BT_PLUGIN(ctrace);
BT_PLUGIN_DESCRIPTION("Function calls recorded by ctrace");
BT_PLUGIN_LICENSE("MIT");

BT_PLUGIN_FILTER_COMPONENT_CLASS(calls, next_messages);
BT_PLUGIN_FILTER_COMPONENT_CLASS_DESCRIPTION(calls,
	"Turn compact and packed records into ctrace:function_entry and ctrace:function_exit");
BT_PLUGIN_FILTER_COMPONENT_CLASS_GET_SUPPORTED_MIP_VERSIONS_METHOD(calls, list_filter_versions);
BT_PLUGIN_FILTER_COMPONENT_CLASS_INITIALIZE_METHOD(calls, initialize_filter);
BT_PLUGIN_FILTER_COMPONENT_CLASS_MESSAGE_ITERATOR_CLASS_INITIALIZE_METHOD(calls,
	initialize_iterator);
BT_PLUGIN_FILTER_COMPONENT_CLASS_MESSAGE_ITERATOR_CLASS_FINALIZE_METHOD(calls, finalize_iterator);
BT_PLUGIN_FILTER_COMPONENT_CLASS_MESSAGE_ITERATOR_CLASS_SEEK_BEGINNING_METHODS(calls,
	rewind_iterator, can_rewind);

#define SINK(name, format, description) \
	static bt_component_class_initialize_method_status initialize_##name( \
		bt_self_component_sink *self, bt_self_component_sink_configuration *configuration, \
		const bt_value *parameters, void *data) \
	{ \
		(void)configuration, (void)data; \
		return sink_initialize(self, parameters, format); \
	} \
	BT_PLUGIN_SINK_COMPONENT_CLASS(name, sink_consume); \
	BT_PLUGIN_SINK_COMPONENT_CLASS_DESCRIPTION(name, description); \
	BT_PLUGIN_SINK_COMPONENT_CLASS_GET_SUPPORTED_MIP_VERSIONS_METHOD(name, \
		list_sink_versions); \
	BT_PLUGIN_SINK_COMPONENT_CLASS_INITIALIZE_METHOD(name, initialize_##name); \
	BT_PLUGIN_SINK_COMPONENT_CLASS_GRAPH_IS_CONFIGURED_METHOD(name, sink_connect); \
	BT_PLUGIN_SINK_COMPONENT_CLASS_FINALIZE_METHOD(name, sink_finalize)

SINK(report, "report", "Print the tables of 'ctrace report'");
SINK(timeline, "trace-event", "Write the Trace Event JSON of 'ctrace export'");
SINK(perfetto, "perfetto", "Write the Perfetto timeline of 'ctrace export'");
SINK(pprof, "pprof", "Write the pprof profile of 'ctrace export'");
SINK(callgrind, "callgrind", "Write the Callgrind profile of 'ctrace export'");
SINK(flame, "flame", "Draw the flame graph of 'ctrace flame'");
/* clang-format on */
