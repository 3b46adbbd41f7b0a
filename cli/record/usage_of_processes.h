/* What a recording's processes have used, where `record` has not reaped them. */
#ifndef CTRACE_USAGE_OF_PROCESSES_H
#define CTRACE_USAGE_OF_PROCESSES_H

#include <glib.h>

#include "common/format/usage_format.h"

/*
 * USAGE_LIVING, of those that still record into the folder, since they started; or else
 * USAGE_EXITS with nothing but the peak memory; or else USAGE_NONE.
 */
struct usage usage_of_processes(const char *folder);

/* The pids of the processes that still record into the folder, as uint32_t. */
GArray *living_processes(const char *folder);

#endif
