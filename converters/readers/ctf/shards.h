/*
 * Reads a trace on all cores, in shards: groups of its streams. Each shard has its own run and
 * consumer, so that threads share nothing. Shards are merged in order, so that the result depends
 * neither on the number of cores nor on which thread was faster.
 */
#ifndef CTRACE_CTF_SHARDS_H
#define CTRACE_CTF_SHARDS_H

#include "converters/model/call.h"

struct shard_reading {
	void (*read)(const struct shard_reading *shard); /* is called on several threads at once */
	const void *context;
	uint32_t number; /* of the shard */
	struct run *run;
	struct trace *trace;
	struct consumer *consumer;
};

/* Reads shards 0 to `count` - 1 and merges them into `whole`, whose consumer must have clone(). */
void shards_read(const struct shard_reading *whole, uint32_t count);

#endif
