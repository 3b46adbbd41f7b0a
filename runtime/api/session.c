#include "runtime/api/session.h"

#include <errno.h>
#include <sys/resource.h>

#include "common/format/clock.h"
#include "runtime/api/collector.h"
#include "runtime/control/collection.h"
#include "runtime/include/ctrace.h"
#include "runtime/store/process.h"
#include "runtime/sys/clock.h"
#include "runtime/sys/kernel.h"

/* A fork by another thread may catch the session half made. */
static _Atomic bool is_changing;

/* Turns the session's CPU times into those since then. */
static void read_cpu_times(struct session *session)
{
	struct rusage usage = { 0 };

	kernel_call(SYS_getrusage, RUSAGE_SELF, &usage);
	session->utime_ns = timeval_ns(usage.ru_utime) - session->utime_ns;
	session->stime_ns = timeval_ns(usage.ru_stime) - session->stime_ns;
}

static int listen_to_recorder(struct session *session)
{
	int result = collector_begin(session->flags & CTRACE_FLAG_MEMORY);

	if (result != -ENOTSUP)
		return result;
	session->flags &= ~CTRACE_FLAG_MEMORY;
	return collector_begin(false);
}

/* `fresh` has its flags, its cost and a new log. */
static void replace(struct session *session, const struct session *fresh)
{
	event_log_free(&session->log);
	*session = *fresh;
	session->is_running = true;
	session->is_filtered = process.modes & MODE_FILTERED;
	session->pid = kernel_call(SYS_getpid);
	collector_prepare(session->flags);
	read_cpu_times(session);
	session->begin_ticks = clock_ticks();
	event_log_open(&session->log);
}

int session_start(struct session *session, unsigned flags, size_t limit_bytes)
{
	struct session fresh = { .asked_flags = flags, .flags = flags };

	is_changing = true;

	int result = event_log_new(&fresh.log, limit_bytes);

	if (!result && (result = listen_to_recorder(&fresh)))
		event_log_free(&fresh.log);
	if (!result) {
		fresh.hidden_ticks = collector_time_hidden_cost();
		replace(session, &fresh);
	}
	is_changing = false;
	return result;
}

void session_end(struct session *session)
{
	session->end_ticks = clock_ticks();
	is_changing = true;
	event_log_close(&session->log);
	read_cpu_times(session);
	collection_end();
	session->is_running = false;
	is_changing = false;
}

void session_leave_parent(struct session *session)
{
	struct session fresh = { .asked_flags = session->asked_flags,
				 .flags = session->flags,
				 .hidden_ticks = session->hidden_ticks };

	event_log_abandon();
	if (is_changing || (session->is_running && event_log_new(&fresh.log, session->log.size))) {
		collection_end();
		*session = (struct session){ 0 };
		is_changing = false;
	} else if (session->is_running) {
		replace(session, &fresh);
	}
}
