#include "converters/analysis/call_context.h"

#include <glib.h>

struct kept_call call_keep(const struct thread *thread, const struct call *call,
			   const struct callee_path *paths, uint32_t path_count)
{
	struct kept_call_buffers buffers;
	struct kept_call kept = kept_call_borrow(thread, call, &buffers);

	if (!kept_call_detach(&kept) ||
	    !(kept.context = malloc(sizeof(*kept.context) + path_count * sizeof(*paths))))
		g_error("out of memory");
	*kept.context = (struct call_context){ .end_ns = call->end_ns,
					       .depth = call->depth,
					       .path_count = path_count };
	for (uint32_t up = 1; up <= MIN(call->depth, KEPT_CALLERS); up++)
		kept.context->callers[up - 1] = (call - up)->function;
	for (uint32_t i = 0; i < path_count; i++)
		kept.context->paths[i] = paths[i];
	return kept;
}

void kept_call_leave_shard(struct kept_call *call)
{
	struct call_context *context = call->context;

	call->site = call->site->merged_into;
	call->thread = call->thread->merged_into;
	for (const struct function **caller = context->callers; *caller; caller++)
		*caller = (*caller)->merged_into;
	for (uint32_t i = 0; i < context->path_count; i++)
		context->paths[i].function = context->paths[i].function->merged_into;
}

void longest_calls_leave_shard(struct longest_calls *longest)
{
	for (size_t i = 0; i < longest->count; i++)
		kept_call_leave_shard(&longest->calls[i]);
}

void longest_calls_take(struct longest_calls *longest, struct kept_call call)
{
	if (!longest_calls_add(longest, &call))
		g_error("out of memory");
}

void longest_calls_merge(struct longest_calls *into, struct longest_calls *from)
{
	for (size_t i = 0; i < from->count; i++)
		longest_calls_take(into, from->calls[i]);
	from->count = 0;
}

static int compare_durations(const void *left, const void *right)
{
	const struct kept_call *a = left, *b = right;

	return (a->duration_ns < b->duration_ns) - (a->duration_ns > b->duration_ns);
}

void longest_calls_sort(struct longest_calls *longest)
{
	/* Unlike qsort(), GLib's sort keeps equal calls in their order. */
	g_autoptr(GArray) sorted = g_array_new(FALSE, FALSE, sizeof(struct kept_call));

	longest_calls_trim(longest);
	g_array_append_vals(sorted, longest->calls, longest->count);
	g_array_sort(sorted, compare_durations);
	for (size_t i = 0; i < longest->count; i++)
		longest->calls[i] = g_array_index(sorted, struct kept_call, i);
}
