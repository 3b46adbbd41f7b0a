/* Counting depends on the processor's instruction set, so the portable probe refuses it. */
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
