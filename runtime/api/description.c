#include "runtime/api/description.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "common/base/units.h"
#include "common/format/record.h"
#include "runtime/control/collection.h"
#include "runtime/include/ctrace.h"

uint64_t duration_ns(uint64_t ticks)
{
	return (unsigned __int128)ticks * 1000000000 / collection_ticks_per_second();
}

uint64_t session_time_ns(const struct session *session, uint64_t ticks)
{
	return duration_ns(MAX(MIN(ticks, session->end_ticks), session->begin_ticks) -
			   session->begin_ticks);
}

struct process *describe_process(struct run *run, const struct session *session)
{
	struct trace *trace = run_add_trace(run, "");

	if (!trace)
		return NULL;
	trace->wall_ns = session_time_ns(session, session->end_ticks);
	trace->has_cpu_times = session->flags & CTRACE_FLAG_CPU;
	trace->utime_ns = session->utime_ns;
	trace->stime_ns = session->stime_ns;

	struct process *process =
		run_process(run, &(struct process){ .pid = session->pid,
						    .trace = trace,
						    .program = program_invocation_short_name });

	if (process && session->flags & CTRACE_FLAG_MEMORY)
		run_set_mode(run, process, MODE_MEMORY, NULL);
	if (!(session->flags & CTRACE_FLAG_TIME)) {
		trace->measures &= ~(1U << MEASURE_TIME);
		run->measures &= ~(1U << MEASURE_TIME);
	}
	return process;
}

const struct site *describe_site(struct run *run, const struct session *session,
				 const struct event_site *site)
{
	const char *texts[FUNCTION_STRINGS];
	const char *next = site->texts;
	unsigned flags = session->flags;

	for (int i = 0; i < FUNCTION_STRINGS; i++, next += strlen(next) + 1)
		texts[i] = next;

	struct function *function = run_function(
		run, &(struct function){
			     .flags = site->function.flags &
				      ~(flags & CTRACE_FLAG_HIGHLIGHT ? 0 : FUNCTION_HIGHLIGHT),
			     .line = site->function.line,
			     .source_hash = site->function.source_hash,
			     .source_name = texts[STRING_NAME],
			     .bare_name = texts[STRING_BARE_NAME],
			     .symbol = texts[STRING_SYMBOL],
			     .alias = flags & CTRACE_FLAG_ALIAS ? texts[STRING_ALIAS] : "",
			     .file = texts[STRING_FILE],
			     .groups = flags & CTRACE_FLAG_GROUPS ? texts[STRING_GROUPS] : "",
			     .caption_template = texts[STRING_CAPTION],
		     });

	if (!function)
		return NULL;
	return run_site(run, &(struct site){ .flags = site->identity.flags,
					     .line = site->identity.call_line,
					     .file = next,
					     .function = function });
}

void describe_outcome(struct run *run, const struct session *session)
{
	run_finish(run);
	if (session->log.was_full)
		run_lose(run,
			 "later calls are missing: the profile has filled its %s, which "
			 "ctrace_set_limit() changes",
			 units_bytes(session->log.size).text);
	if (session->log.has_stragglers)
		run_lose(run, "calls may be missing: a thread was held up inside a probe");
	if (session->began_late)
		run_lose(run, "calls are missing: this process was not made by fork()");
	if (session->asked_flags & ~session->flags & CTRACE_FLAG_MEMORY)
		run_warn(run, "bytes are left out: link with -lctrace-memory, ahead of any other "
			      "allocator");
	if (session->is_filtered)
		run_lose(run, "calls are missing: the recording's options leave them out here too");
	if (!run->calls && run->complete)
		run_warn(run, "no calls were seen: only code compiled with -fplugin=ctrace.so has "
			      "probes, and inlined functions need an annotation");
}
