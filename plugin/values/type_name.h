/* Spells a type as a cast would, using nothing of the C or C++ front end. */
#ifndef CTRACE_TYPE_NAME_H
#define CTRACE_TYPE_NAME_H

#include "plugin/base/gcc_api.h"

std::string type_name(tree type);

#endif
