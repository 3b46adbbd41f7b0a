#include "runtime/api/state.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "common/format/clock.h"
#include "runtime/control/collecting.h"
#include "runtime/include/ctrace.h"
#include "runtime/sys/kernel.h"

/*
 * A call's records take about 6 bytes, but an output needs many times that for it. Counting each
 * call as this much of the limit keeps the outputs within a small multiple of the limit too.
 */
enum {
	TIMED_CALL_BYTES = 80,
	UNTIMED_CALL_BYTES = 48,
};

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

int session_start(struct session *session, unsigned flags, size_t limit_bytes)
{
	struct collection collection = {
		.memory =
			kernel_map(limit_bytes, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0),
		.limit_bytes = limit_bytes,
		.call_bytes = flags & CTRACE_FLAG_TIME ? TIMED_CALL_BYTES : UNTIMED_CALL_BYTES,
		.modes = flags & CTRACE_FLAG_MEMORY ? MODE_MEMORY : 0,
	};

	if (!collection.memory)
		return -ENOMEM;
	is_changing = true;
	kernel_free(session->collection.memory, session->collection.limit_bytes);
	*session = (struct session){ collection, .is_running = true, .asked_flags = flags };
	collecting_start(&session->collection);
	session->flags = session->collection.modes ? flags : flags & ~CTRACE_FLAG_MEMORY;
	read_cpu_times(session);
	is_changing = false;
	return 0;
}

void session_end(struct session *session)
{
	is_changing = true;
	read_cpu_times(session);
	session->end_ticks = collecting_end();
	session->has_given_up = collecting_has_given_up();
	session->is_running = false;
	is_changing = false;
}

void session_leave_parent(struct session *session)
{
	unsigned asked_flags = session->asked_flags;

	if (is_changing ||
	    (session->is_running &&
	     session_start(session, session->flags, session->collection.limit_bytes))) {
		collecting_end();
		*session = (struct session){ 0 };
		is_changing = false;
	}
	session->asked_flags = asked_flags;
}
