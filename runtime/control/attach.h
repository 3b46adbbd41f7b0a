/* Where modules enter the runtime (probe_abi.h), and what switches their probes on and off. */
#ifndef CTRACE_ATTACH_H
#define CTRACE_ATTACH_H

#include <stdint.h>

/* Around a change to what the process wants of its probes, which then get hooks to suit. */
uint64_t attach_begin_change(void);
void attach_end_change(uint64_t mask);

#endif
