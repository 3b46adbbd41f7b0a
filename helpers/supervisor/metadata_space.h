/*
 * Reserves disk space for LTTng's metadata. No trace is readable without it, and events can fill
 * the disk before LTTng has written it. Under --lttng=events each process has its own metadata.
 */
#ifndef CTRACE_SUPERVISOR_METADATA_SPACE_H
#define CTRACE_SUPERVISOR_METADATA_SPACE_H

#include "common/format/supervisor_format.h"

/*
 * Reserves space for the session's current processes. Returns a descriptor that becomes readable
 * when another process needs space, or -1 if none will.
 */
int metadata_space_open(const struct session_plan *plan);

/*
 * Reserves space for the new processes that `watch` reports. Returns false if the disk was too full
 * for one. That process is then dropped from the trace, so that the others can be read.
 */
bool metadata_space_extend(const struct session_plan *plan, int watch);

/* Frees the unused space. If the disk was full, drops the processes that have no metadata. */
void metadata_space_release(const struct session_plan *plan, bool was_full);

#endif
