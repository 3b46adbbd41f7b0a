/* Counting needs to know the processor's instructions, so here it is refused. */
#include "plugin/base/options.h"
#include "plugin/counting/instructions.h"

void instructions_register()
{
	if (options.instructions)
		error_at(UNKNOWN_LOCATION,
			 "ctrace: %<instructions%> can be counted only on x86-64, "
			 "and this compiler has the portable probe");
}

bool instructions_finish_unit()
{
	return false;
}
