/* What /proc and the status file say about a recording's processes, which may still run. */
#ifndef CTRACE_USAGE_OF_PROCESSES_H
#define CTRACE_USAGE_OF_PROCESSES_H

#include "common/format/usage_format.h"

/*
 * If processes still record into the folder, returns their usage since they started, as
 * USAGE_LIVING. Otherwise returns only the peak memory, as USAGE_EXITS, or else USAGE_NONE.
 */
struct usage usage_of_processes(const char *folder);

/* Adds the threads' current names to the snapshot `copy`: the recorder notices a new name late. */
void note_living_threads(const char *folder, const char *copy);

#endif
