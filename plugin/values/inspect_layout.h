/* Describes a type to the runtime, as common/abi/inspect_abi.h lays out. */
#ifndef CTRACE_INSPECT_LAYOUT_H
#define CTRACE_INSPECT_LAYOUT_H

#include "plugin/base/gcc_api.h"

std::string inspect_layout(tree type);

#endif
