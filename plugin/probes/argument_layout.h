/* Describes where a body's arguments and result lie: see common/abi/argument_abi.h. */
#ifndef CTRACE_ARGUMENT_LAYOUT_H
#define CTRACE_ARGUMENT_LAYOUT_H

#include <string>

void argument_layout_register();

/* The current function's. It is empty if the function has a caption, or the probe is portable. */
std::string argument_layout();

#endif
