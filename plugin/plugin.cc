/* Where the loader enters the passes, once it has seen that they were built for this compiler. */
#include "plugin/base/machine.h"
#include "plugin/base/options.h"
#include "plugin/base/pass.h"
#include "plugin/counting/instructions.h"
#include "plugin/functions/callees.h"
#include "plugin/functions/selection.h"
#include "plugin/functions/thunks.h"
#include "plugin/markers/marking.h"
#include "plugin/probes/module.h"
#include "plugin/probes/placement.h"
#include "plugin/values/inspect.h"

namespace
{

/* The passes can be registered only at the start, and the target's options are final only later. */
void check_target(void *, void *)
{
	if (const char *reason = machine_unsupported_reason()) {
		inform(UNKNOWN_LOCATION, "ctrace: this file gets no probes: %s", reason);
		passes_turn_off();
	}
}

void finish_unit(void *, void *)
{
	if (seen_error())
		return;
	callees_write_switches();
	if (instructions_finish_unit() || placement_made_probes())
		module_write_constructor();
	selection_explain_chosen();
}

/*
 * Probes go into machine code, which link-time optimisation makes when the plugin may be absent:
 * libtool, for one, drops it from the link line. So files with probes are compiled to the end.
 */
void decline_link_time_optimisation()
{
	if (!flag_lto)
		return;
	flag_lto = nullptr;
	flag_generate_lto = 0;
	flag_whole_program = 0;
}

} // namespace

#define EXPORTED __attribute__((visibility("default")))

EXPORTED int plugin_is_GPL_compatible;

/* GCC comes here only if -fplugin names this file, which nothing has matched to the compiler. */
EXPORTED int plugin_init(plugin_name_args *plugin, plugin_gcc_version *)
{
	fprintf(stderr, "ctrace: %s is only a part of the plugin; name the ctrace.so beside it.\n",
		plugin->full_name);
	return 1;
}

extern "C" EXPORTED int ctrace_passes_start(plugin_name_args *plugin)
{
	static plugin_info info = { CTRACE_VERSION, "Inserts entry and exit probes for ctrace." };

	ctrace_plugin_name = plugin->base_name;
	register_callback(ctrace_plugin_name, PLUGIN_INFO, nullptr, &info);
	options_parse(plugin);
	/* At link time there is only code that was compiled without the plugin. */
	if (strcmp(lang_hooks.name, "GNU GIMPLE") == 0)
		return 0;
	if (!lang_GNU_C() && !lang_GNU_CXX() && !lang_GNU_Fortran()) {
		inform(UNKNOWN_LOCATION,
		       "ctrace: this file gets no probes: they are for C, C++ and Fortran, not %s",
		       lang_hooks.name);
		return 0;
	}

	decline_link_time_optimisation();
	if (!lang_GNU_Fortran()) {
		annotations_register();
		inspect_register();
	}
	marking_register();
	thunks_register();
	placement_register();
	instructions_register();
	callback_register(PLUGIN_START_UNIT, check_target);
	callback_register(PLUGIN_FINISH_UNIT, finish_unit);
	return 0;
}
