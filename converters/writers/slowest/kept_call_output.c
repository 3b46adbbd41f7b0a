#include "converters/writers/slowest/kept_call_output.h"

#include <glib.h>
#include <inttypes.h>

#include "converters/writers/calls/call_status.h"

void kept_call_json(struct json *json, const struct kept_call *call)
{
	g_autofree char *command = kept_call_export_command(call);

	json_unsigned(json, "total_ns", call->duration_ns);
	json_unsigned(json, "elapsed_ns", call->context->end_ns - call->begin_ns);
	if (call->context->paused_ns)
		json_unsigned(json, "paused_ns", call->context->paused_ns);
	if (call->caption)
		json_text(json, "caption", call->caption);
	json_unsigned(json, "pid", call->thread->process->pid);
	json_unsigned(json, "tid", call->thread->tid);
	json_text(json, "thread", call->thread->name);
	json_unsigned(json, "begin_ns", call->begin_ns);
	json_unsigned(json, "depth", call->context->depth);
	json_begin_array(json, "callers");
	for (const struct function *const *caller = call->context->callers; *caller; caller++)
		json_text(json, NULL, (*caller)->name);
	json_end_array(json);
	call_values_json(json, call->values);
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
			       call->begin_ns, MAX(call->context->end_ns, call->begin_ns + 1));
}
