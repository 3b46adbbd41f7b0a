/* The consumer that fills the tracks of track.h. */
#ifndef CTRACE_TRACKS_H
#define CTRACE_TRACKS_H

#include "converters/writers/html/track.h"

/* `plan` must be finished, and outlive the tracks. */
struct tracks *tracks_new(const struct timeline_plan *plan, uint32_t max_depth);

/* After reading into `run`. */
void tracks_finish(struct tracks *tracks, const struct run *run);
void tracks_free(struct tracks *tracks);

#endif
