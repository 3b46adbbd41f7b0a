/*
 * The functions of libraries: those that a system header declares, and that lie outside this file.
 */
#ifndef CTRACE_LIBRARIES_H
#define CTRACE_LIBRARIES_H

#include "common/abi/library_abi.h"
#include "plugin/functions/source_function.h"

/* Describes a function whose calls get rows as library calls. Returns NULL for any other. */
const source_function *library_function_of(tree function);

/*
 * Those of libc whose address this file takes, and that a pointer to such a function type may lead
 * to. The type is NULL if it is unknown. Call it after the interprocedural passes.
 */
std::vector<tree> library_functions_like(tree type);

ctrace_lock_operation library_lock_operation(const source_function &library);

/* Whether it is known not to look at its return address, or at the stack above that. */
bool library_ignores_its_caller(tree function, const source_function &library);

/* Whether its calls switch stacks or return twice in ways that only open calls let one follow. */
bool library_must_be_timed(const source_function &library);

#endif
