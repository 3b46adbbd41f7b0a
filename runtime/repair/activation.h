/* What is known of a running function's frame, from the probe or the call that it stands at. */
#ifndef CTRACE_ACTIVATION_H
#define CTRACE_ACTIVATION_H

#include "runtime/calls/transaction.h"

struct activation {
	const struct ctrace_body *body; /* NULL stands for any */
	uintptr_t lowest_frame;
	uintptr_t slack;
};

static inline bool call_is(const struct open_call *call, const struct activation *running)
{
	return call->frame - running->lowest_frame <= running->slack &&
	       (call->site->callee.body == running->body || !running->body);
}

static inline struct activation at_frame(const struct ctrace_body *body, uintptr_t frame)
{
	return (struct activation){ body, frame, 0 };
}

static inline struct activation at_call(const struct ctrace_body *body, uintptr_t stack)
{
	return (struct activation){ body, stack + body->frame_distance, body->frame_slack };
}

/* The function that a call from `frame` returns to, by a site with that return address. */
static inline struct activation at_caller(const struct cached_site *site, uintptr_t frame)
{
	return site->caller_distance ? at_frame(site->caller.body, frame + site->caller_distance)
				     : at_call(site->caller.body, frame + sizeof(uintptr_t));
}

#endif
