/* Registers the passes. The loader calls this file once it has matched it to the compiler. */
#include "plugin/base/options.h"
#include "plugin/base/pass.h"
#include "plugin/counting/instructions.h"
#include "plugin/functions/callees.h"
#include "plugin/functions/selection.h"
#include "plugin/functions/thunks.h"
#include "plugin/markers/marker.h"
#include "plugin/probes/descriptors.h"
#include "plugin/probes/placement.h"
#include "plugin/probes/stubs.h"
#include "plugin/values/inspect.h"

static const char *unsupported_reason()
{
	if (POINTER_SIZE != 64 || UNITS_PER_WORD != sizeof(uint64_t))
		return "they need 64-bit pointers";
	if (BYTES_BIG_ENDIAN)
		return "they need a little-endian processor";
	if (flag_split_stack > 0)
		return "they do not work with -fsplit-stack";
#ifdef CTRACE_PROBE_X86_64
	if (TARGET_CALL_MS2SYSV_XLOGUES)
		return "they do not work with -mcall-ms2sysv-xlogues";
#endif
	return nullptr;
}

/* Passes must be registered at start-up, before the target's options are final. */
static void check_target(void *, void *)
{
	if (const char *reason = unsupported_reason()) {
		inform(UNKNOWN_LOCATION, "ctrace: this file gets no probes: %s", reason);
		passes_turn_off();
	}
}

static void finish_unit(void *, void *)
{
	if (seen_error())
		return;
	callees_write_switches();
	stubs_write();
	descriptors_write_strings();
	if (instructions_finish_unit() || placement_made_probes())
		module_write_constructor();
	selection_explain_chosen();
}

/*
 * Probes go into machine code. Link-time optimisation generates that code at the link step, where
 * the plugin may be absent: libtool, for one, drops it. So files with probes are compiled in full.
 */
static void decline_link_time_optimisation()
{
	if (!flag_lto)
		return;
	flag_lto = nullptr;
	flag_generate_lto = 0;
	flag_whole_program = 0;
}

#define EXPORTED __attribute__((visibility("default")))

EXPORTED int plugin_is_GPL_compatible;

/* GCC calls this only if -fplugin names this file directly, which skips the loader's checks. */
EXPORTED int plugin_init(plugin_name_args *plugin, plugin_gcc_version *)
{
	fprintf(stderr, "ctrace: %s cannot be loaded directly; name the ctrace.so beside it.\n",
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
		scope_register();
	}
	marking_register();
	thunks_register();
	placement_register();
	instructions_register();
	callback_register(PLUGIN_START_UNIT, check_target);
	callback_register(PLUGIN_FINISH_UNIT, finish_unit);
	return 0;
}
