/*
 * Reads the shards of a trace on all cores. Each shard has a run and a consumer of its own, so that
 * threads share nothing, and they are merged in order, so that the result does not depend on the
 * number of cores or on which thread was faster.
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

/* Reads the shards from 0 to before `count` into `whole`, whose consumer must be able to split. */
void shards_read(const struct shard_reading *whole, uint32_t count);

#endif
