#include "plugin/base/pass.h"

const char *ctrace_plugin_name;

static bool turned_off;

struct function_pass : opt_pass {
	pass_body body;

	function_pass(const pass_data &data, pass_body run) : opt_pass(data, g), body(run)
	{
	}

	unsigned execute(function *current) override
	{
		return turned_off ? 0 : body(current);
	}
};

void pass_register(opt_pass_type type, const char *name, pass_body body,
		   pass_positioning_ops position, const char *neighbour)
{
	pass_data data = { type, name, OPTGROUP_NONE, TV_PLUGIN_RUN, 0, 0, 0, 0, 0 };
	register_pass_info info = { new function_pass(data, body), neighbour, 1, position };

	register_callback(ctrace_plugin_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &info);
}

void callback_register(plugin_event event, plugin_callback_func callback)
{
	register_callback(ctrace_plugin_name, event, callback, nullptr);
}

void passes_turn_off()
{
	turned_off = true;
}
