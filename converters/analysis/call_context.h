/* A single call that is remembered after its end, and a list of the longest such. */
#ifndef CTRACE_CALL_CONTEXT_H
#define CTRACE_CALL_CONTEXT_H

#include <glib.h>

#include "converters/writers/calls/call_values.h"

enum {
	KEPT_CALLERS = 8
};

struct kept_call {
	const struct function *function;
	const struct thread *thread;
	const struct function *callers[KEPT_CALLERS + 1]; /* innermost first; ends with NULL */
	char *caption;                                    /* or NULL */
	GArray *parts; /* the supervisor's, or NULL; freed with it */
	struct call_values figures;
	uint64_t begin_ns;
	uint64_t end_ns;
	uint64_t total_ns;
	uint64_t paused_ns; /* the recorder's long pauses in it, if the supervisor counts them */
	uint32_t depth;
	uint32_t flags;
};

struct kept_call *kept_call_new(const struct thread *thread, const struct call *call);
void kept_call_free(struct kept_call *call);

/* Points it at the run that has merged its own. Its parts are left to the supervisor. */
void kept_call_move_to_whole(struct kept_call *call);

/* Its members, into an open object. */
void kept_call_json(struct json *json, const struct kept_call *call);

/* The command that writes a timeline of just this call, as a string to g_free(). */
char *kept_call_export_command(const struct kept_call *call);

/* Start with all zero. */
struct longest_calls {
	uint64_t least_ns; /* that a call needs to get in */
	GPtrArray *calls;  /* longest first; NULL while there are none */
};

/* Takes the call. */
void longest_calls_add(struct longest_calls *longest, struct kept_call *call, uint32_t limit);
/* Takes all calls of `from`, and clears it. */
void longest_calls_merge(struct longest_calls *into, struct longest_calls *from, uint32_t limit);
void longest_calls_clear(struct longest_calls *longest);

#endif
