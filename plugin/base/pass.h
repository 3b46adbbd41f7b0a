/* Runs a plain function as one of GCC's passes. */
#ifndef CTRACE_PASS_H
#define CTRACE_PASS_H

#include "plugin/base/gcc_api.h"

/* Returns GCC's TODO_ flags. */
using pass_body = unsigned (*)(function *);

/* `neighbour` names the pass of GCC's that this one runs before or after. */
void pass_register(opt_pass_type type, const char *name, pass_body body,
		   pass_positioning_ops position, const char *neighbour);

void callback_register(plugin_event event, plugin_callback_func callback);

void passes_turn_off();

extern const char *ctrace_plugin_name;

#endif
