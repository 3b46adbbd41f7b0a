/* Names all of a module's functions, so that a report can list those that were never called. */
#ifndef CTRACE_FUNCTION_LIST_H
#define CTRACE_FUNCTION_LIST_H

#include "common/abi/probe_abi.h"

/* Writes a stream of its own, unless another process of the recording has. Mask signals first. */
void function_list_write(const struct ctrace_module *module);

#endif
