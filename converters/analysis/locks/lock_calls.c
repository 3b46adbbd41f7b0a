#include "converters/analysis/locks/lock_calls.h"

#include <glib.h>

void lock_calls_take(struct lock_calls *calls, const struct extension *extension)
{
	struct lock_step step = { .time_ns = extension->time_ns };

	if (!lock_event_read(extension->kind, extension->bytes, extension->size, &step.event))
		return;
	if (calls->depth != extension->depth || calls->count == G_N_ELEMENTS(calls->steps))
		calls->count = 0;
	step.event.name = g_intern_string(step.event.name);
	step.event.file = g_intern_string(step.event.file);
	calls->depth = extension->depth;
	calls->steps[calls->count++] = step;
}

const struct call *lock_step_caller(const struct lock_step *step, const struct call *library_call)
{
	return library_call->depth
		       ? library_call - MIN(step->event.fields.wrappers + 1U, library_call->depth)
		       : NULL;
}
