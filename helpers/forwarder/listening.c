#include "helpers/forwarder/listening.h"

#include "helpers/forwarder/packed_events.h"
#include "runtime/lttng/ust/session_start.h"

enum {
	/* Well below the 5 s after which the session daemon gives an application up. */
	LONGEST_START_MS = 1000
};

static bool is_wanted(void)
{
	return lttng_ust_tracepoint_enabled(ctrace_packed, records);
}

/*
 * The daemon has one more command for this thread before it answers `lttng start`.
 * A flush ends only after the writer has seen that calls are wanted.
 */
static void hold_start(void *context, void *session)
{
	struct session_shm *shm = context;

	(void)session;
	if (!is_wanted())
		return;

	uint32_t asked = session_shm_advance(&shm->flushes_asked);

	for (int ms = 0; ms < LONGEST_START_MS && shm->flushes_done < asked && !shm->finish; ms++)
		g_usleep(1000);
}

void listening_await_starts(struct session_shm *shm)
{
	session_start_hook_install(hold_start, shm);
}

void listening_update(struct forwarder *forwarder)
{
	struct session_shm *shm = forwarder->shm;
	bool unwanted = !is_wanted();

	if (unwanted == shm->unwanted)
		return;
	if (!unwanted) {
		forwarder->gaps++;
		forwarder_tell_progress(forwarder);
	}
	shm->unwanted = unwanted;
	session_shm_advance(&shm->writer_wakeups);
}
