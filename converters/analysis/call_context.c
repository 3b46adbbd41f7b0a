#include "converters/analysis/call_context.h"

#include <inttypes.h>

#include "converters/writers/calls/call_status.h"

struct kept_call *kept_call_new(const struct thread *thread, const struct call *call)
{
	struct kept_call *kept = g_new(struct kept_call, 1);
	char buffer[CALL_CAPTION_BYTES];

	*kept = (struct kept_call){
		.function = call->function,
		.thread = thread,
		.caption = g_strdup(call_caption(call, buffer)),
		.figures = call_values_of(call),
		.begin_ns = call->begin_ns,
		.end_ns = call->end_ns,
		.total_ns = call->total_ns,
		.depth = call->depth,
		.flags = call->flags,
	};
	for (uint32_t up = 1; up <= MIN(call->depth, KEPT_CALLERS); up++)
		kept->callers[up - 1] = (call - up)->function;
	return kept;
}

void kept_call_free(struct kept_call *call)
{
	if (!call)
		return;
	if (call->parts)
		g_array_unref(call->parts);
	g_free(call->caption);
	g_free(call);
}

void kept_call_move_to_whole(struct kept_call *call)
{
	call->function = call->function->merged_into;
	call->thread = call->thread->merged_into;
	for (const struct function **caller = call->callers; *caller; caller++)
		*caller = (*caller)->merged_into;
}

void kept_call_json(struct json *json, const struct kept_call *call)
{
	g_autofree char *command = kept_call_export_command(call);

	json_unsigned(json, "total_ns", call->total_ns);
	json_unsigned(json, "elapsed_ns", call->end_ns - call->begin_ns);
	if (call->paused_ns)
		json_unsigned(json, "paused_ns", call->paused_ns);
	if (call->caption)
		json_text(json, "caption", call->caption);
	json_unsigned(json, "pid", call->thread->process->pid);
	json_unsigned(json, "tid", call->thread->tid);
	json_text(json, "thread", call->thread->name);
	json_unsigned(json, "begin_ns", call->begin_ns);
	json_unsigned(json, "depth", call->depth);
	json_begin_array(json, "callers");
	for (const struct function *const *caller = call->callers; *caller; caller++)
		json_text(json, NULL, (*caller)->name);
	json_end_array(json);
	call_values_json(json, &call->figures);
	call_status_json(json, call->flags);
	json_text(json, "export", command);
}

char *kept_call_export_command(const struct kept_call *call)
{
	const struct process *process = call->thread->process;
	const char *path = process->trace->path;
	bool is_plain = !path[strspn(path, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._/-")];
	g_autofree char *quoted = is_plain ? g_strdup(path) : g_shell_quote(path);

	return g_strdup_printf("ctrace export %s%s --pid %u --tid %u --range %" PRIu64 "ns~%" PRIu64
			       "ns -o call.json",
			       *path == '-' ? "./" : "", quoted, process->pid, call->thread->tid,
			       call->begin_ns, MAX(call->end_ns, call->begin_ns + 1));
}

static uint64_t total_at(const GPtrArray *calls, guint index)
{
	return ((const struct kept_call *)calls->pdata[index])->total_ns;
}

void longest_calls_add(struct longest_calls *longest, struct kept_call *call, uint32_t limit)
{
	if (!longest->calls)
		longest->calls = g_ptr_array_new_with_free_func((GDestroyNotify)kept_call_free);

	GPtrArray *calls = longest->calls;
	guint at = calls->len;

	while (at > 0 && total_at(calls, at - 1) < call->total_ns)
		at--;
	g_ptr_array_insert(calls, (gint)at, call);
	if (calls->len >= limit) {
		g_ptr_array_set_size(calls, (gint)limit);
		longest->least_ns = total_at(calls, limit - 1) + 1;
	}
}

void longest_calls_merge(struct longest_calls *into, struct longest_calls *from, uint32_t limit)
{
	for (guint i = 0; from->calls && i < from->calls->len; i++)
		longest_calls_add(into, g_steal_pointer(&from->calls->pdata[i]), limit);
	longest_calls_clear(from);
}

void longest_calls_clear(struct longest_calls *longest)
{
	if (longest->calls)
		g_ptr_array_unref(longest->calls);
	*longest = (struct longest_calls){ 0 };
}
