/* Where modules enter the runtime (probe_abi.h), and what switches their probes on and off. */
#ifndef CTRACE_ATTACH_H
#define CTRACE_ATTACH_H

#include <stdint.h>

/* Call these around a change to what is recorded. Every module then gets the hooks that suit it. */
uint64_t attach_begin_change(void);
void attach_end_change(uint64_t mask);

#endif
