/* The portable probe's hooks are ordinary calls, and do not see the function's registers. */
#include "plugin/probes/argument_layout.h"

void argument_layout_register()
{
}

std::string argument_layout()
{
	return "";
}
