/* Adds up the waits for locks. Locks with one name share a row, as a class's instances do. */
#ifndef CTRACE_LOCK_PROFILE_H
#define CTRACE_LOCK_PROFILE_H

#include "converters/analysis/locks/lock_wait.h"

/* A statement that waits. The strings are interned. */
struct waiting_site {
	const char *function, *brief_name, *file;
	uint32_t line;
	struct wait_sum sum;
};

struct lock_row {
	struct lock_span like; /* has its name and kind; and without a name, its lock */
	struct wait_sum sum;
	uint32_t instances;
	GArray *sites;         /* struct waiting_site */
	GPtrArray *longest;    /* struct lock_wait, longest first */
	GHashTable *by_thread; /* the time waited, in the place of a pointer */
};

struct lock_profile {
	struct consumer consumer;
	uint32_t longest_limit;
	GPtrArray *rows;      /* after lock_profile_finish(), by time waited; so are their sites */
	GPtrArray *idle_rows; /* see lock_profile_gather_idle() */
	GHashTable *by_name;
	GHashTable *names; /* by lock */
	GHashTable *seen;  /* pairs of a lock and its row */
	bool has_library_calls;
};

struct lock_profile *lock_profile_new(uint32_t longest_limit);

/* For a consumer that pairs the steps with their calls itself, in place of the profile's own. */
void lock_profile_add(struct lock_profile *profile, const struct thread *thread,
		      const struct call *call, const struct lock_step *steps, uint32_t count);

void lock_profile_finish(struct lock_profile *profile);

/* After that: moves the conditions and the like for which idle threads wait to `idle_rows`. */
void lock_profile_gather_idle(struct lock_profile *profile);

/* The longest waits of the first `top` rows. The list is the caller's, but not the waits. */
GPtrArray *lock_profile_longest(const struct lock_profile *profile, uint32_t top);

void lock_profile_free(struct lock_profile *profile);

#endif
