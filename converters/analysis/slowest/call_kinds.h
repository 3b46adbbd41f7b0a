/*
 * Keeps calls to compare slow ones with: for all calls together, and for each kind. Calls are of
 * one kind if they have the same function, and their captions the same first word without a digit.
 */
#ifndef CTRACE_CALL_KINDS_H
#define CTRACE_CALL_KINDS_H

#include "converters/analysis/slowest/call_watch.h"

enum {
	MAX_KINDS = 512, /* with more, the captions' words are details, and tell no kinds apart */
	KIND_WORD_BYTES = 48
};

struct call_kind {
	const struct function *function; /* NULL for all calls together */
	char word[KIND_WORD_BYTES];      /* empty without a caption, or such a word in it */
	struct histogram durations;      /* of the timed calls; a kind lacks those of a summary */
	GArray *examples;                /* by duration */
};

struct call_kinds {
	struct call_kind all;
	GHashTable *kinds; /* a set; NULL once there were too many */
	struct call_kind *latest;
};

void call_kinds_init(struct call_kinds *kinds);
void call_kinds_clear(struct call_kinds *kinds);

/* Adds a timed call that has just ended. The duration of a kept call is not counted again. */
void call_kinds_add(struct call_kinds *kinds, const struct call_watch *watch,
		    const struct thread *thread, const struct call *call);

/* Moves all from a shard's kinds. */
void call_kinds_merge(struct call_kinds *into, struct call_kinds *from);

/* NULL if the call's kind is not known. */
const struct call_kind *call_kinds_find(const struct call_kinds *kinds,
					const struct kept_call *call);

/*
 * A call whose duration is near the median, or else the nearest that was kept as ordinary. NULL if
 * there is none. Near is within 2% for all calls, and within 13% for a kind.
 */
const struct kept_call *call_kind_median(const struct call_kind *kind);

#endif
