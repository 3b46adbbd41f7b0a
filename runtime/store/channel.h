/* A recorder's end of a channel in the buffers. All of this needs signals masked. */
#ifndef CTRACE_CHANNEL_H
#define CTRACE_CHANNEL_H

#include "runtime/session/buffers.h"

/* Set `owner` to the process's number, and zero the rest. */
struct channel {
	uint32_t owner;
	struct buffers_channel *shared; /* NULL until it first claims a block */
	struct packet_block *last;
};

/*
 * Claims a block of *units, or of only `needed` if the buffers are crowded. Waits while the writer
 * frees blocks. Returns NULL if there is no room.
 */
void *channel_claim(struct channel *channel, uint32_t needed, uint32_t *units);

/* Hands the block to the writer. The one before must have ended by now. */
void channel_append(struct channel *channel, struct packet_block *block);

/* The writer frees all its blocks once it has read them. */
void channel_close(struct channel *channel);

#endif
