/* Keeps the tail calls of functions with markers: each stays a jump, and each is counted. */
#ifndef CTRACE_TAIL_CALLS_H
#define CTRACE_TAIL_CALLS_H

#include "plugin/base/gcc_api.h"

void tail_calls_register();

/* Then the function's own exit ends an inlined call, which needs no marker here. */
bool only_return_follows(gimple_stmt_iterator at);

/* For a function whose markers have just been settled. Returns GCC's TODO_ flags. */
unsigned tail_calls_keep(function *current);

#endif
