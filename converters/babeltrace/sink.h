/* A sink that reads calls from any messages, and writes them in one of the formats. */
#ifndef CTRACE_BABELTRACE_SINK_H
#define CTRACE_BABELTRACE_SINK_H

#include <babeltrace2/babeltrace.h>

/* `format` names a row of the table of formats. */
bt_component_class_initialize_method_status
sink_initialize(bt_self_component_sink *self, const bt_value *parameters, const char *format);
bt_component_class_sink_graph_is_configured_method_status
sink_connect(bt_self_component_sink *self);
bt_component_class_sink_consume_method_status sink_consume(bt_self_component_sink *self);
void sink_finalize(bt_self_component_sink *self);

#endif
