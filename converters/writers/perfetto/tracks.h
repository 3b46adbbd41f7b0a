/* The tracks of a Perfetto trace. Each function that returns a track describes it, if it is new. */
#ifndef CTRACE_PERFETTO_TRACKS_H
#define CTRACE_PERFETTO_TRACKS_H

#include "converters/writers/calls/timeline_lanes.h"
#include "converters/writers/perfetto/packets.h"

struct tracks {
	struct packets *packets;
	GHashTable *numbers; /* by a text that says what the track is */
};

void tracks_init(struct tracks *tracks, struct packets *packets);
void tracks_clear(struct tracks *tracks);

uint64_t track_of_calls(struct tracks *tracks, const struct lane *lane);
uint64_t track_of_states(struct tracks *tracks, const struct lane *lane);
uint64_t track_of_heap(struct tracks *tracks, const struct lane_group *group);
uint64_t track_of_counter(struct tracks *tracks, const struct lane_group *group, const char *name);
uint64_t track_of_notice(struct tracks *tracks, const struct lane_group *group, const char *notice);

/* After reading, when the names of processes and threads are final. `labels` ends with NULL. */
void tracks_write_names(struct tracks *tracks, const struct lanes *lanes, bool with_arguments,
			const char *const *labels);

#endif
