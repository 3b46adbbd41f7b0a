/* Moves one channel's packets to its stream files. */
#ifndef CTRACE_DRAINING_H
#define CTRACE_DRAINING_H

#include "helpers/writer/last_streams.h"

/* All zero for a channel that is free. */
struct drain {
	uint32_t unit;  /* of the block that it has come to, or 0 */
	uint32_t units; /* of that block, as checked */
	bool is_placed; /* that block's packet is the file's last */
	bool takes_stream;
	bool is_list; /* of functions */
	struct stream_file file;
	struct last_streams last;
};

struct drain_order {
	enum drain_goal {
		DRAIN_RECORDS,
		DRAIN_COUNTERS_TOO,
		DRAIN_END_STRETCH,
		DRAIN_END_CHANNEL, /* its process has died, or has closed it */
	} goal;
	uint32_t control; /* streams that began under another are dropped */
	uint64_t ticks;   /* later packets may wait; or when the stretch ended */
};

/* Returns whether there were new records. */
bool drain_channel(struct drain *drain, struct output *output,
		   const struct buffers_channel *channel, const struct drain_order *order);

#endif
