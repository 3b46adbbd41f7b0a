/* Calls that are kept after they have ended, and a list of the longest of them. */
#ifndef CTRACE_LONGEST_CALLS_H
#define CTRACE_LONGEST_CALLS_H

#include "converters/model/call.h"

/* It is small, because a timeline holds a million. */
struct kept_call {
	uint64_t begin_ns;
	uint64_t duration_ns;
	const struct site *site;
	const struct thread *thread;
	uint32_t flags;
	/* Each of these may be NULL. kept_call_clear() passes them to free(). */
	char *caption;
	struct call_values *values;
	struct call_context *context; /* see converters/analysis/call_context.h */
};

struct kept_call_buffers {
	char caption[CAPTION_TEXT_BYTES];
	struct call_values values;
};

/* Describes a call that has ended. The caption and the values stay in `buffers`. */
static inline struct kept_call kept_call_borrow(const struct thread *thread,
						const struct call *call,
						struct kept_call_buffers *buffers)
{
	struct kept_call kept = { call->begin_ns, call->total_ns, call->site, thread,
				  .flags = call->flags };

	if ((call->flags & CALL_CAPTIONED) && call_caption(call, buffers->caption))
		kept.caption = buffers->caption;
	if (call->flags & CALL_MEASURED) {
		buffers->values = call_values_of(call);
		kept.values = &buffers->values;
	}
	return kept;
}

/* Replaces the borrowed caption and values with copies. Returns false when out of memory. */
bool kept_call_detach(struct kept_call *call);
void kept_call_clear(const struct kept_call *call);

/* Start with { .limit = N }. It holds up to twice as many calls until it is trimmed. */
struct longest_calls {
	size_t limit;
	struct kept_call *calls; /* in the order in which they were added */
	size_t count;
	uint64_t least_ns; /* all dropped calls were shorter; 0 if none was dropped */
};

/* Takes over a detached call that lasts least_ns or more. Returns false when out of memory. */
bool longest_calls_add(struct longest_calls *longest, const struct kept_call *call);

/* Drops the shortest calls until at most `limit` are left. Of equal ones, the first added stay. */
void longest_calls_trim(struct longest_calls *longest);

void longest_calls_clear(struct longest_calls *longest);

#endif
