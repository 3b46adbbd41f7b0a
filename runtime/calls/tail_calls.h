/*
 * The tail calls of a process that counts. The table of sites has an entry for each point, target
 * and return address. It has a counter that never counts: the number names it in the trail.
 *
 * A tail call into unprobed code returns unseen, unless the probe after the call is on. That takes
 * time, so the probe is on only if a timed call must be ended, or an arc would else be in doubt.
 */
#ifndef CTRACE_TAIL_CALLS_H
#define CTRACE_TAIL_CALLS_H

#include "runtime/calls/transaction.h"

/* The tail hook in assembly computes a slot's key with it. */
enum {
	TAIL_KEY_FACTOR = 0x7f4a7c15
};

/* A switch that is on, and has so many pins that they are no longer counted. */
enum {
	PINNED_FOR_GOOD = UINT8_MAX & ~CTRACE_SWITCH_NEEDLESS
};

/* `target` is 0 for a direct tail call. */
static inline struct site_key tail_call_key(const struct ctrace_point *point, uintptr_t target,
					    uintptr_t return_address)
{
	return (struct site_key){ (uintptr_t)point + target * SITE_HASH_FACTOR, return_address };
}

/* The tail call that the trail stands at, or NULL. */
static inline __attribute__((always_inline)) struct cached_site *
tail_call_at(const struct counter_memory *memory, uintptr_t place)
{
	const struct cached_site *entry = place < MAX_COUNTERS ? memory->arcs[place].site : NULL;

	return entry && entry->tail.point ? (struct cached_site *)entry : NULL;
}

/* Whether an entry at `site`, in the frame of that tail call, is a new call and not its target. */
static inline __attribute__((always_inline)) bool
tail_call_has_ended_before(const struct cached_site *entry, const struct cached_site *site)
{
	return entry->tail.may_end_unseen && site && site->place && entry->tail.called_hash &&
	       site->function->name_hash != entry->tail.point->place.target_hash;
}

static inline __attribute__((always_inline)) void tail_call_watch(const struct cached_site *entry)
{
	if (entry->tail.may_end_unseen && entry->tail.own_switch && !*entry->tail.own_switch)
		__atomic_fetch_or(entry->tail.own_switch, CTRACE_SWITCH_ON, __ATOMIC_RELAXED);
}

/* For the innermost call, whose `tail` is set. Returns NULL once the transaction is refused. */
const struct cached_site *tail_call_prepare(struct transaction *tx, uintptr_t probe,
					    uintptr_t target);

/* Whether a probe follows the call that began a tail chain, and so sees it return. */
bool tail_call_is_watched(const struct open_call *first);

/* The rest need the masked path. */

void tail_call_has_reached_probe(struct counter_memory *memory, struct cached_site *entry);

/* Keeps the probe after a call on, since a library call ends there. The switch may be NULL. */
void tail_calls_watch_for_good(uint8_t *own_switch);

/* The site's calls are counted from now on. */
void tail_calls_stop_watching(const struct cached_site *site);

/* A sample has found a probe after a call running. It goes off, unless it has work. */
void tail_calls_rest_probe(const struct transaction *tx, const struct probe *probe);

/* Fibers can switch in any call, so from the first one on, all probes after calls stay on. */
void tail_calls_watch_all(void);

#endif
