/* The compile-time half of CTRACE_INSPECT. */
#ifndef CTRACE_INSPECT_H
#define CTRACE_INSPECT_H

#include "plugin/base/gcc_api.h"

void inspect_register();

/* Describes a type to the runtime, as common/abi/inspect_abi.h lays out. */
std::string inspect_layout(tree type);

/* Spells a type as a cast would, using nothing of the C or C++ front end. */
std::string type_name(tree type);

#endif
