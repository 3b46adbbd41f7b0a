/* The three steps that turn a tree into a play, in their order. Each may set `lacked_memory`. */
#ifndef CTRACE_PLAY_H
#define CTRACE_PLAY_H

#include "converters/model/call.h"
#include "converters/sharing/pool_tree.h"

/* Shares each pool among the paths under its owner. Sets their times and costs. */
void share_time(struct pool_tree *tree);

/* Spreads each arc's counted calls over its paths. `run` gets the sites that this needs. */
void spread_counts(struct pool_tree *tree, struct run *run);

/* Hands the consumer the paths that have anything to say, all at one time. */
void play_tree(struct pool_tree *tree, struct consumer *consumer, struct thread *thread,
	       uint64_t time_ns);

#endif
