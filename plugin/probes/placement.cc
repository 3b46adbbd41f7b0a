#include "plugin/probes/placement.h"

#include "plugin/base/machine.h"
#include "plugin/base/pass.h"
#include "plugin/functions/callees.h"
#include "plugin/functions/selection.h"
#include "plugin/functions/thunks.h"

namespace
{

unsigned keep_exits(function *current)
{
	if (!probed_source(current))
		return 0;
	calls_keep_callback_exits(current);
	calls_find_thread_naming(current);
	return 0;
}

} // namespace

/* OpenMP's outlined bodies are the program's code too, but are born already lowered. */
const source_function *probed_source(function *current)
{
	source_function *source = source_function_of(current->decl);

	/* A marked function brings its own probes into the thunk. */
	if (!source && (source = thunk_target_source(current->decl)) && source->marked)
		return nullptr;
	if (!source && cgraph_node::get(current->decl)->parallelized_function) {
		source = source_function_add(current->decl);
		selection_decide(current->decl, nullptr, source);
	}
	return source && source->probed && !current->calls_eh_return ? source : nullptr;
}

void probes_register()
{
	pass_register(GIMPLE_PASS, "ctrace_exits", keep_exits, PASS_POS_INSERT_BEFORE, "optimized");
	machine_register_probes();
}
