/* Turns CTRACE_REGION, CTRACE_COUNTER, CTRACE_MARK and CTRACE_FLOW into markers. */
#ifndef CTRACE_REGIONS_H
#define CTRACE_REGIONS_H

#include "plugin/markers/marker.h"

/* Before lowering: replaces the macros' placeholders in the current function, which is `host`. */
void regions_expand(const source_function &host);

/* Once the flow graph is built: marks each way out of a region. */
void regions_mark_exits(function *current);

#endif
