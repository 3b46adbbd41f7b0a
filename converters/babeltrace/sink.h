/* A sink that reads calls from any messages, and gives them to one of the command's writers. */
#ifndef CTRACE_BABELTRACE_SINK_H
#define CTRACE_BABELTRACE_SINK_H

#include <babeltrace2/babeltrace.h>

enum sink_kind {
	SINK_REPORT,
	SINK_TIMELINE,
	SINK_FLAME
};

bt_component_class_initialize_method_status
sink_initialize(bt_self_component_sink *self, const bt_value *parameters, enum sink_kind kind);
bt_component_class_sink_graph_is_configured_method_status
sink_connect(bt_self_component_sink *self);
bt_component_class_sink_consume_method_status sink_consume(bt_self_component_sink *self);
void sink_finalize(bt_self_component_sink *self);

#endif
