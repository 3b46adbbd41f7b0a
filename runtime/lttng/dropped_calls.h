/*
 * Remembers which entries and exits the sessions' filters drop, by site and depth, so that most of
 * them need not be offered. Nothing tells of a new rule, so the memory lasts for one short round.
 */
#ifndef CTRACE_LTTNG_DROPPED_CALLS_H
#define CTRACE_LTTNG_DROPPED_CALLS_H

#include "runtime/lttng/sender.h"

enum {
	DROPPED_ROUND_NS = 2000000,
	DEPTHS_PER_KEY = 64,
};

static inline uint64_t dropped_key(const struct sender *sender, uint32_t depth)
{
	return sender->round * TRACE_MAX_DEPTH + depth / DEPTHS_PER_KEY;
}

static inline bool is_dropped(const struct sender *sender, const struct dropped_depths *dropped,
			      uint32_t depth)
{
	return dropped->key == dropped_key(sender, depth) &&
	       dropped->depths >> depth % DEPTHS_PER_KEY & 1;
}

static inline void note_dropped(struct sender *sender, struct dropped_depths *dropped,
				uint32_t depth)
{
	if (dropped->key != dropped_key(sender, depth))
		*dropped = (struct dropped_depths){ dropped_key(sender, depth), 0 };
	dropped->depths |= 1ULL << depth % DEPTHS_PER_KEY;
	sender->queue->has_dropped = true;
}

/* The provider's skip(). */
bool dropped_calls_skip(struct event_queue *queue);

/* After a jump out of that, takes back the record that it was in the middle of. */
void dropped_calls_undo(struct sender *sender);

#endif
