/*
 * Keeps room on the disk for LTTng's metadata. Nothing can be read without it, and events can fill
 * a disk before LTTng has written it. Under --lttng=events each process has its own.
 */
#ifndef CTRACE_SUPERVISOR_METADATA_SPACE_H
#define CTRACE_SUPERVISOR_METADATA_SPACE_H

#include "common/format/supervisor_format.h"

/*
 * Reserves room for the session as it is now. Returns a descriptor that becomes readable when
 * another process needs room, or -1 if none will.
 */
int metadata_space_open(const struct session_plan *plan);

/*
 * Reserves room for the processes that `watch` tells of. Returns false if the disk had none for
 * one; that process is then left out of the trace, so that the others can be read.
 */
bool metadata_space_extend(const struct session_plan *plan, int watch);

/* Frees the processes' unused room. If the disk was full, leaves out those with no metadata. */
void metadata_space_release(const struct session_plan *plan, bool was_full);

#endif
