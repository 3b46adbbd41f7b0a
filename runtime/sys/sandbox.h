/* For the helpers, which inherit a service's seccomp filter. It uses libc. */
#ifndef CTRACE_SANDBOX_H
#define CTRACE_SANDBOX_H

#include <stdbool.h>

/* Whether the filter kills for a system call. A child tries it with null arguments. */
bool sandbox_kills_for(long number);

#endif
