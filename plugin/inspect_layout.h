/* Describes a type to the runtime, as runtime/inspect_abi.h lays out. */
#ifndef CTRACE_INSPECT_LAYOUT_H
#define CTRACE_INSPECT_LAYOUT_H

#include "plugin/gcc_api.h"

std::string inspect_layout(tree type);

#endif
