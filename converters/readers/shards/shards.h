/*
 * Reads a trace on all cores, in shards. A shard is a group of streams, or a section of one. Each
 * has its own run and consumer, so that threads share nothing. Shards are merged in order, so that
 * the result depends neither on the number of cores nor on which thread was faster.
 */
#ifndef CTRACE_SHARDS_H
#define CTRACE_SHARDS_H

#include "converters/model/call.h"

/* Embed it as the first member of your own state, and set the callbacks. */
struct shard {
	void (*read)(struct shard *self);   /* is called on a thread of its own */
	void (*merged)(struct shard *self); /* is called in order, while its run still exists */
	struct run *run;
	struct trace *trace;
	struct consumer *consumer;
};

struct shards;

/* The consumer must have clone(). */
struct shards *shards_open(struct run *run, struct trace *trace, struct consumer *consumer);

/* Begins to read a shard, and may wait for an earlier one. It will g_free() the shard. */
void shards_add(struct shards *shards, struct shard *shard);

/* Waits until all are merged. */
void shards_close(struct shards *shards);

#endif
