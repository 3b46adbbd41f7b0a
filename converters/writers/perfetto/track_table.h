/* The tracks of a Perfetto trace. Each function that returns a track describes it, if it is new. */
#ifndef CTRACE_TRACK_TABLE_H
#define CTRACE_TRACK_TABLE_H

#include "converters/writers/calls/timeline_lanes.h"
#include "converters/writers/perfetto/packets.h"

struct track_table {
	struct packets *packets;
	GHashTable *numbers; /* by a text that says what the track is */
};

void track_table_init(struct track_table *tracks, struct packets *packets);
void track_table_clear(struct track_table *tracks);

uint64_t track_of_calls(struct track_table *tracks, const struct lane *lane);
uint64_t track_of_states(struct track_table *tracks, const struct lane *lane);
uint64_t track_of_heap(struct track_table *tracks, const struct lane_group *group);
uint64_t track_of_counter(struct track_table *tracks, const struct lane_group *group,
			  const char *name);
uint64_t track_of_notice(struct track_table *tracks, const struct lane_group *group,
			 const char *notice);

/* After reading, when the names of processes and threads are final. `labels` ends with NULL. */
void track_table_write_names(struct track_table *tracks, const struct lanes *lanes,
			     bool with_arguments, const char *const *labels);

#endif
