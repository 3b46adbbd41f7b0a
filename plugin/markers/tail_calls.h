/* Keeps tail calls working in functions with markers: each stays a jump, and each is counted. */
#ifndef CTRACE_TAIL_CALLS_H
#define CTRACE_TAIL_CALLS_H

#include "plugin/base/gcc_api.h"

void tail_calls_register();

/* Whether nothing that takes time lies between `at` and the function's return. */
bool only_return_follows(gimple_stmt_iterator at);

/* Call once the function's markers are final. Returns GCC's TODO_ flags. */
unsigned tail_calls_keep(function *current);

#endif
