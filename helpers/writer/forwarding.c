#include "helpers/writer/forwarding.h"

#include <pthread.h>

#include "runtime/sys/clock.h"
#include "runtime/sys/kernel.h"

#define RELAY_PAUSE_NS (3600ULL * NS_PER_SECOND)

/* The writer sleeps on a word in the buffers, which the forwarder does not map. */
static void *relay_wakeups(void *context)
{
	const struct output *output = context;
	const uint32_t *wakeups = &output->session->writer_wakeups;

	for (;;) {
		uint32_t seen = __atomic_load_n(wakeups, __ATOMIC_SEQ_CST);

		buffers_await_round(&output->buffers, 0);
		kernel_wait(wakeups, seen, RELAY_PAUSE_NS);
	}
	return NULL;
}

static bool serves_own_session(const struct output *output)
{
	return output->session && output->session->mode == SESSION_SHM_OWN_SESSION;
}

bool forwarding_accept_wakeups(struct output *output)
{
	pthread_t thread;

	return serves_own_session(output) &&
	       pthread_create(&thread, NULL, relay_wakeups, output) == 0;
}

bool forwarding_is_unwanted(const struct output *output)
{
	return serves_own_session(output) && output->session->unwanted;
}

void forwarding_read_clocks(struct output *output)
{
	struct trace_status *status = output->status;

	if (!output->session)
		return;

	struct clock_reading now = clock_read_both();

	if (!status->first_reading.ticks)
		status->first_reading = now;
	__atomic_thread_fence(__ATOMIC_RELEASE);
	status->latest_reading = now;
}
