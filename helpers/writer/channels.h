/* Gives each channel its turn in a round, and notes the names of their threads. */
#ifndef CTRACE_WRITER_CHANNELS_H
#define CTRACE_WRITER_CHANNELS_H

#include "helpers/writer/draining.h"
#include "helpers/writer/processes.h"

/* All zero for an entry that is free. */
struct watched_channel {
	struct drain drain;
	bool is_sampled;
	struct watched_name {
		uint32_t tid;
		char text[16];
		uint32_t notes;
		uint64_t seen_ns, due_ns;
	} name;
};

/* `channels` are as in the buffers. Those of dead processes end, whatever the order says. */
void channels_drain(struct watched_channel *channels, const struct processes *processes,
		    struct output *output, const struct drain_order *order);

#endif
