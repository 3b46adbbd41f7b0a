/* The resource usage of a recording's processes, for when `record` has not reaped them. */
#ifndef CTRACE_USAGE_OF_PROCESSES_H
#define CTRACE_USAGE_OF_PROCESSES_H

#include <glib.h>

#include "common/format/usage_format.h"

/*
 * If processes still record into the folder, returns their usage since they started, as
 * USAGE_LIVING. Otherwise returns only the peak memory, as USAGE_EXITS, or else USAGE_NONE.
 */
struct usage usage_of_processes(const char *folder);

/* The pids of the processes that still record into the folder, as uint32_t. */
GArray *living_processes(const char *folder);

#endif
