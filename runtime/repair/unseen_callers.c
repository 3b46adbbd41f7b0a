#include "runtime/repair/unseen_callers.h"

#include "runtime/repair/stacks.h"

enum {
	MAX_PUSHED_BYTES = 1024, /* a frame that may vary by more has alloca() in it */
};

/* Stale words lie in every frame, so where there is a choice, the call must name this function. */
static bool may_return_to(const struct activation *at, uintptr_t address)
{
	const struct ctrace_function *function = ctrace_reach(&at->body->function);

	if (!at->slack)
		return true;

	const struct ctrace_body *caller = modules_find(address - 1).body;
	const struct ctrace_place *place = caller ? body_place_of_call(caller, address) : NULL;

	return place && (!place->target_hash || place->target_hash == function->name_hash);
}

static struct unseen_call find_frame(struct transaction *tx, const struct activation *at)
{
	for (uintptr_t pushed = 0; pushed <= at->slack && at->slack <= MAX_PUSHED_BYTES;
	     pushed += sizeof(uintptr_t)) {
		const uintptr_t *frame = (const uintptr_t *)(at->lowest_frame + pushed);

		if (!stacks_can_read(tx, (uintptr_t)frame))
			break;
		if (may_return_to(at, *frame))
			return (struct unseen_call){ at->body, (uintptr_t)frame, *frame };
	}
	return (struct unseen_call){ at->body, at->lowest_frame, 0 };
}

uint32_t unseen_calls_find(struct transaction *tx, struct activation running,
			   struct unseen_call *calls, uint32_t room)
{
	uint32_t count = 0;

	while (count < TRACE_MAX_DEPTH / 2) {
		struct unseen_call call = find_frame(tx, &running);
		const struct ctrace_body *caller =
			call.return_address ? modules_find(call.return_address - 1).body : NULL;

		if (count++ < room)
			calls[count - 1] = call;
		if (!caller || !caller->function ||
		    !body_place_of_call(caller, call.return_address))
			break;
		running = at_call(caller, call.frame + sizeof(uintptr_t));
	}
	return count;
}
