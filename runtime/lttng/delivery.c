#include "runtime/lttng/delivery.h"

#include "runtime/lttng/app.h"

static __thread struct {
	uint64_t begin_ns;
	unsigned timeouts; /* in a row */
} waiting __attribute__((tls_model("initial-exec")));

static struct session_shm_slot *slot_of(uint32_t tid)
{
	return &app.shm->slots[tid % SESSION_SHM_SLOTS];
}

void delivery_doubt(uint32_t tid, int change)
{
	if (app.shm)
		atomic_fetch_add_explicit(&slot_of(tid)->unconfirmed, change, memory_order_relaxed);
}

bool delivery_has_stalled(void)
{
	return app.shm && app.shm->session_losses & SESSION_STALLED;
}

bool delivery_begin(uint32_t tid, uint64_t calls)
{
	if (!app.shm)
		return !app.has_shut_down;
	delivery_doubt(tid, 1);
	atomic_fetch_add_explicit(&slot_of(tid)->events, 1, memory_order_relaxed);
	if (calls)
		atomic_fetch_add_explicit(&slot_of(tid)->calls, calls, memory_order_relaxed);
	waiting.begin_ns = system_clock_ns(CLOCK_MONOTONIC_COARSE);
	return !delivery_has_stalled() && !app.has_shut_down;
}

/* Under `record`, events wait for buffer space. A frozen session must not hang the program. */
void delivery_end(uint32_t tid)
{
	if (!app.shm)
		return;

	uint64_t waited_ms = (system_clock_ns(CLOCK_MONOTONIC_COARSE) - waiting.begin_ns) / 1000000;

	if (events_are_enabled())
		delivery_doubt(tid, -1);
	/* A single timeout may only mean that the program was stopped and continued. */
	waiting.timeouts = waited_ms >= EVENT_TIMEOUT_MS * 9 / 10 ? waiting.timeouts + 1 : 0;
	if (waiting.timeouts == 2)
		app.shm->session_losses |= SESSION_STALLED;
}
